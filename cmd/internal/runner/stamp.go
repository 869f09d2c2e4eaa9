package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/gpunb/gpunb/kernel"
	"github.com/gpunb/gpunb/kernel/provenance"
)

var errUnfinished = errors.New("the run hasn't finished")

// metadata returns gpunb's part of the notebook's metadata.
func (r *run) metadata() map[string]any {
	ours, ok := r.nb.Metadata["gpunb"].(map[string]any)
	if !ok {
		ours = map[string]any{}
		r.nb.Metadata["gpunb"] = ours
	}
	return ours
}

// stamp stores the provenance so far, and how the run ended.
func (r *run) stamp(outcome error) {
	delete(r.metadata(), "failure")
	if outcome != nil {
		r.metadata()["failure"], _, _ = strings.Cut(outcome.Error(), "\n")
	}
	// A worker that has just replaced a dead one knows less than the last record does.
	if failure, ok := errors.AsType[*kernel.Error](outcome); ok && failure.Name == "WorkerDied" && r.metadata()["provenance"] != nil {
		return
	}
	r.record(nil)
}

// record asks the worker for its provenance, after noting the values of the named parameters.
func (r *run) record(parameters []string) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	found := make(chan any, 1)
	r.execute(ctx, kernel.Request{
		Code:      "%provenance " + strings.Join(parameters, " "),
		NoHistory: true,
		Output: func(o kernel.Output) {
			if record := o.Data[provenance.MIME]; record != nil && len(found) == 0 {
				found <- record
			} else if o.Type != kernel.ErrorOutput {
				r.outputs.add(o) // from a goroutine of the cell before
			}
		},
	})
	if len(found) > 0 {
		r.metadata()["provenance"] = <-found
	}
}
