package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/chart"
	"makespanner/internal/figures"
	"makespanner/internal/runner"
	"makespanner/internal/store"
)

type plotCommand struct {
	Name  string   `arg:"" help:"The chart. Of runs: ${charts}. Of an experiment: ${figures}."`
	Files []string `arg:"" optional:"" name:"RUN.db" help:"Result files, from run --out or the dashboard."`
	Out   string   `required:"" placeholder:"FILE" help:"Where to write it: F.svg, F.png, F.pdf, or F.csv for its data."`

	Metric   string `placeholder:"KEY" help:"The metric, such as mean_wait or utilization.cpu."`
	Baseline string `placeholder:"NAME" help:"What the others are set against: one of the files, or a policy as the experiment labels it. Left out: the first."`

	From     float64 `group:"Of runs" placeholder:"SECONDS" help:"Start so long after the first submit."`
	To       float64 `group:"Of runs" placeholder:"SECONDS" help:"End so long after the first submit."`
	Job      string  `group:"Of runs" placeholder:"ID" help:"Whose graph, wait or tasks to draw."`
	Queue    string  `group:"Of runs" placeholder:"PATH" help:"The YARN queue to draw."`
	Label    string  `group:"Of runs" placeholder:"NAME" help:"The node label of that queue."`
	Resource string  `group:"Of runs" default:"cpu" help:"The resource in a chart of nodes."`
	Measure  string  `group:"Of runs" default:"allocated" enum:"allocated,used" help:"What a heatmap of nodes shows: allocated or used."`

	Data       string   `group:"Of an experiment" and:"experiment" placeholder:"DIR" help:"The data folder that holds it."`
	Experiment string   `group:"Of an experiment" and:"experiment" placeholder:"NAME|ID" help:"The experiment; of several with one name, the newest."`
	Where      []string `group:"Of an experiment" sep:"none" placeholder:"FACTOR=LEVEL" help:"Keep to one level of a factor, as in load=1.5. Repeat it."`
	Group      string   `group:"Of an experiment" placeholder:"FACTOR" help:"What groups the bars, or none."`
	X          string   `group:"Of an experiment" placeholder:"FACTOR" help:"What runs across lines and a heatmap: load, cluster, trace or an option."`
	Y          string   `group:"Of an experiment" placeholder:"FACTOR" help:"What runs down a heatmap."`
	Versus     string   `group:"Of an experiment" placeholder:"KEY" help:"The second metric of a trade-off."`
	Scale      string   `group:"Of an experiment" placeholder:"linear|log" help:"The scale of the metric."`

	Preset string   `group:"In print" placeholder:"NAME" help:"A venue's width and font size: usenix, acm or ieee, any of them with -wide, or slide."`
	Width  string   `group:"In print" placeholder:"MM" help:"The width, in millimetres."`
	Height string   `group:"In print" placeholder:"MM" help:"The height. Left out: what suits the figure."`
	Font   string   `group:"In print" placeholder:"POINTS" help:"The size of the text."`
	DPI    string   `group:"In print" name:"dpi" placeholder:"N" help:"The resolution of a PNG."`
	Title  string   `group:"In print" placeholder:"TEXT" help:"A title. Left out: none."`
	Legend string   `group:"In print" placeholder:"PLACE" help:"top, bottom, right or none."`
	Grey   bool     `group:"In print" help:"Use no colour."`
	NoNote bool     `group:"In print" help:"Leave out the note below the figure."`
	Set    []string `group:"In print" sep:"none" placeholder:"OPTION=VALUE" help:"Set an axis's label, min, max or scale, as in y.max=60, or rename a series, as in name.1=Ours. Repeat it."`

	parameters url.Values // as the chart's route takes them
	print      chart.PrintOptions
	format     chart.Format
}

// AfterApply makes a malformed value wrong usage.
func (c *plotCommand) AfterApply() (err error) {
	switch {
	case (len(c.Files) == 0) == (c.Experiment == ""):
		return errors.New("give either result files, or --data and --experiment")
	case len(c.Files) > chart.MaxRuns:
		return fmt.Errorf("a chart holds at most %d runs", chart.MaxRuns)
	case !(c.From >= 0 && (c.To == 0 || c.To > c.From)):
		return errors.New("--from must be 0 or more, and --to later than it")
	case len(c.Files) > 0 && (len(c.Where) > 0 || c.Group+c.X+c.Y+c.Versus+c.Scale != ""):
		return errors.New("--where, --group, --x, --y, --versus and --scale need --experiment; for an axis of a run's chart, use --set")
	}
	if c.format, err = chart.LookupFormat(strings.ToLower(strings.TrimPrefix(filepath.Ext(c.Out), "."))); err != nil {
		return fmt.Errorf("--out %s: %w", c.Out, err)
	}
	if err := c.gatherParameters(); err != nil {
		return err
	}
	c.print, err = chart.ParsePrintOptions(c.parameters)
	c.print.Grey, c.print.NoNote = c.Grey, c.NoNote
	return err
}

func (c *plotCommand) gatherParameters() error {
	c.parameters = url.Values{
		"metric": {c.Metric}, "baseline": {c.Baseline}, "group": {c.Group}, "x": {c.X}, "y": {c.Y}, "versus": {c.Versus}, "scale": {c.Scale},
		"preset": {c.Preset}, "width": {c.Width}, "height": {c.Height}, "font": {c.Font}, "dpi": {c.DPI}, "title": {c.Title}, "legend": {c.Legend},
	}
	for _, flag := range c.Where {
		factor, level, _ := strings.Cut(flag, "=")
		if level == "" {
			return fmt.Errorf("--where %s lacks a level; write it as in --where load=1.5", flag)
		}
		c.parameters.Set("where."+factor, level)
	}
	for _, flag := range c.Set {
		option, value, found := strings.Cut(flag, "=")
		if !found || !chart.IsPartOption(option) {
			return fmt.Errorf("--set %s is not an option of an axis or a series; write it as in --set y.max=60 or --set name.1=Ours", flag)
		}
		c.parameters.Set(option, value)
	}
	return nil
}

func (c *plotCommand) Run(ctx context.Context, out *streams) error {
	if err := checkOutputs([]string{c.Out}, c.Files...); err != nil {
		return err
	}
	draw := c.ofRuns
	if c.Experiment != "" {
		draw = c.ofExperiment
	}
	figure, err := draw(ctx)
	if err != nil {
		return err
	}
	if len(figure.Panels) == 0 {
		return fmt.Errorf("there is nothing to draw. %s", figure.Empty)
	}
	var file bytes.Buffer // so that a refused figure leaves the old file alone
	if err := c.format.Write(&figure, &file, c.print); err != nil {
		return err
	}
	if c.format.Printed {
		if warning := figure.Warning(c.print); warning != "" {
			out.say("%s", warning)
		}
	}
	return os.WriteFile(c.Out, file.Bytes(), 0o666)
}

func (c *plotCommand) ofExperiment(ctx context.Context) (f chart.Figure, err error) {
	if !store.IsDataFolder(c.Data) {
		return f, fmt.Errorf("%s is not a data folder; give the one that sweep --data or serve used", c.Data)
	}
	catalogue, err := store.Open(ctx, c.Data)
	if err != nil {
		return f, err
	}
	defer catalogue.Close()
	all, err := catalogue.Experiments(ctx)
	if err != nil {
		return f, err
	}
	found, err := experimentCalled(c.Experiment, all)
	if err != nil {
		return f, fmt.Errorf("%s: %w", c.Data, err)
	}
	idle := runner.Start(catalogue, runner.Config{Log: slog.New(slog.DiscardHandler)}) // drawing starts no queued run
	defer idle.Close()
	drawn, err := figures.Experiment(ctx, catalogue, idle, found)
	if err != nil {
		return f, err
	}
	return drawn.Figure(ctx, c.Name, c.parameters)
}

// experimentCalled finds one by its id or, failing that, the first with the name.
func experimentCalled(name string, all []store.Experiment) (store.Experiment, error) {
	at := slices.IndexFunc(all, func(e store.Experiment) bool { return strconv.FormatInt(e.ID, 10) == name })
	if at < 0 {
		at = slices.IndexFunc(all, func(e store.Experiment) bool { return e.Definition.Name == name })
	}
	if at >= 0 {
		return all[at], nil
	}
	if len(all) == 0 {
		return store.Experiment{}, errors.New("it holds no experiment")
	}
	var names []string
	for _, e := range all[:min(len(all), 10)] {
		names = append(names, fmt.Sprintf("%d (%s)", e.ID, e.Definition.Name))
	}
	return store.Experiment{}, fmt.Errorf("there is no experiment %q; the newest are %s", name, strings.Join(names, ", "))
}
