package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// usageError is a mistake on the command line.
type usageError string

func (e usageError) Error() string { return string(e) }
func (usageError) ExitCode() int   { return 2 }

// commandLine is a command's flags and its help.
type commandLine struct {
	*pflag.FlagSet
	usage, about string
}

// newCommandLine takes the usage line without "gpunb", and a description.
func newCommandLine(usage, about string) *commandLine {
	name, _, _ := strings.Cut(usage, " ")
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	return &commandLine{flags, usage, about}
}

// parse returns the arguments that aren't flags, of which there must be from least to most.
func (c *commandLine) parse(args []string, least, most int) ([]string, error) {
	err := c.Parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		fmt.Printf("Usage: gpunb %s\n\n%s\n", c.usage, c.about)
		if c.HasFlags() {
			fmt.Print("\nFlags:\n", c.FlagUsagesWrapped(100))
		}
		return nil, err
	case err != nil:
		return nil, c.misuse(err.Error())
	case c.NArg() < least:
		return nil, c.misuse("an argument is missing")
	case c.NArg() > most:
		return nil, c.misuse(fmt.Sprintf("unexpected argument %q", c.Arg(most)))
	}
	return c.Args(), nil
}

func (c *commandLine) misuse(problem string) error {
	return usageError(fmt.Sprintf("%s: %s\nUsage: gpunb %s", c.Name(), problem, c.usage))
}

// timeout is a flag that takes "90s" or "5m", or plain seconds as Jupyter's tools do.
type timeout time.Duration

func (t *timeout) String() string {
	return strconv.FormatFloat(time.Duration(*t).Seconds(), 'f', -1, 64)
}
func (t *timeout) Type() string { return "duration" }

func (t *timeout) Set(text string) error {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return errors.New("give a time such as 90s or 5m, or 0 for no limit")
	}
	*t = timeout(d)
	return nil
}
