package kernel

import (
	_ "embed" // the style
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/outlet"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// A panel is the controls of one display.Interact, as the models of ipywidgets: a box
// that holds the controls and an output.
//
// That output is empty until a control is moved. The first result follows the widget as ordinary
// outputs of the cell, so it shows wherever the widget cannot. A style then hides one or the other.
type panel struct {
	id       string
	owner    string // the id of the cell or the panel whose output holds it, or ""
	release  func() // has the worker forget its function
	controls []outlet.Control
	outputs  []Output

	moved, busy bool
	stopped     string // when its function was lost, in words, or ""
	due         bool   // a control has changed since the last call
}

// The parts of a panel, other than its controls, which are numbered from 0.
const stylePart, outputPart, boxPart = "style", "output", "box"

// parts lists the panel's models, each before any that names it.
func (p *panel) parts() []string {
	parts := []string{stylePart}
	for i := range p.controls {
		parts = append(parts, strconv.Itoa(i))
	}
	return append(parts, outputPart, boxPart)
}

func (p *panel) comm(part string) string { return p.id + "-" + part }

// control returns the control that a part is, or nil.
func (p *panel) control(part string) *outlet.Control {
	if i, err := strconv.Atoi(part); err == nil {
		return &p.controls[i]
	}
	return nil
}

// positionKey names a control's position in its model.
func positionKey(c *outlet.Control) string {
	if c.Labels == nil {
		return "value"
	}
	return "index"
}

func (p *panel) state(part string) object {
	name, module, version := "", "@jupyter-widgets/controls", "2.0.0"
	var state object
	switch part {
	case stylePart:
		return object{
			"_model_name": "DescriptionStyleModel", "_model_module": module, "_model_module_version": version,
			"_view_name": "StyleView", "_view_module": "@jupyter-widgets/base", "_view_module_version": version, "description_width": "initial",
		}
	case outputPart:
		name, module, version, state = "Output", "@jupyter-widgets/output", "1.0.0", object{"outputs": p.shown(), "msg_id": ""}
	case boxPart:
		var children []string
		for _, child := range p.parts()[1 : len(p.controls)+2] {
			children = append(children, "IPY_MODEL_"+p.comm(child))
		}
		name, state = "VBox", object{"children": children, "_dom_classes": p.classes()}
	default:
		c := p.control(part)
		state = object{"description": c.Name, "style": "IPY_MODEL_" + p.comm(stylePart), "disabled": p.stopped != "", positionKey(c): c.Position}
		switch {
		case c.Dropdown:
			name, state["_options_labels"] = "Dropdown", c.Labels
		case c.Labels != nil:
			name, state["_options_labels"] = "SelectionSlider", c.Labels
		default:
			name, state["min"], state["max"], state["step"] = "IntSlider", c.Min, c.Max, c.Step
		}
	}
	state["_model_name"], state["_model_module"], state["_model_module_version"] = name+"Model", module, version
	state["_view_name"], state["_view_module"], state["_view_module_version"] = name+"View", module, version
	return state
}

// shown returns the outputs in the form that a notebook stores.
func (p *panel) shown() []object {
	outputs, shown := p.outputs, []object{}
	if p.stopped != "" {
		note := Output{Type: Stream, Name: "stderr", Text: "These controls stopped working " + p.stopped + ". Run their cell again.\n"}
		outputs = append([]Output{note}, outputs...)
	}
	for _, o := range outputs {
		fields := o.Content()
		fields["output_type"] = o.Type
		shown = append(shown, fields)
	}
	return shown
}

func (p *panel) class() string { return "gpunb-" + p.id }

func (p *panel) classes() []string {
	classes := []string{p.class()}
	if p.moved {
		classes = append(classes, "gpunb-moved")
	}
	if p.busy {
		classes = append(classes, "gpunb-busy")
	}
	return classes
}

//go:embed controls.css
var controlsCSS string

var cssComment = regexp.MustCompile(`(?s)/\*.*?\*/\s*`)

// heading returns the outputs that come before the first result.
func (p *panel) heading(caption string) []wire.Event {
	note := fmt.Sprintf(`<div class="%s-note tex2jax_ignore mathjax_ignore"><b>%s</b> <span style="color:#7a828e">· `+
		`For controls, run this cell in a JupyterLab that has jupyterlab_widgets.</span><style>%s</style></div>`,
		p.class(), html.EscapeString(caption), strings.ReplaceAll(cssComment.ReplaceAllString(controlsCSS, ""), "PANEL", p.class()))
	view := object{"model_id": p.comm(boxPart), "version_major": 2, "version_minor": 0}
	return []wire.Event{
		displayOf(object{"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}),
		displayOf(object{"text/html": note, "text/plain": caption}),
	}
}

// ending returns the output that follows the first result.
func (p *panel) ending() wire.Event {
	return displayOf(object{"text/html": `<span class="` + p.class() + `-end"></span>`, "text/plain": ""})
}
