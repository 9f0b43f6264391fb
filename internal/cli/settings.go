package cli

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/alecthomas/kong"
)

// dataFlag names the server's data folder.
type dataFlag struct {
	Data string `default:"${data}" placeholder:"DIR" help:"The folder that keeps traces and runs (default: ${default})."`
}

// defaultData is the same from any working directory.
func defaultData() string { return filepath.Join(xdg.DataHome, "makespanner") }

// services are the commands whose flags are also environment variables. The others are left
// out so that the server's MAKESPANNER_DATA does not make a sweep write to its folder.
var services = []string{"serve", "worker", "backup"}

// bindEnvironment makes --log-level MAKESPANNER_LOG_LEVEL, and so on.
func bindEnvironment(parser *kong.Kong) error {
	for _, command := range parser.Model.Children {
		if !slices.Contains(services, command.Name) {
			continue
		}
		for _, flag := range command.Flags {
			name := "MAKESPANNER_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
			flag.Envs, flag.Tag.Envs = []string{name}, []string{name}
			if os.Getenv(name) != "" {
				continue
			}
			// Kong would take an empty variable for a value, in place of the default.
			if err := os.Unsetenv(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// logFlags shape the log, which goes to standard error.
type logFlags struct {
	LogFormat string     `default:"text" enum:"text,json" placeholder:"FORMAT" help:"Log as text (the default) or json."`
	LogLevel  slog.Level `default:"info" placeholder:"LEVEL" help:"The least to log: debug, which adds every request, info (the default), warn or error."`
}

// startLog returns the log. In JSON, it also takes the command's messages, so that every line parses.
func (f *logFlags) startLog(out *streams) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		out.log = slog.New(slog.NewJSONHandler(out.stderr, options))
		return out.log
	}
	return slog.New(slog.NewTextHandler(out.stderr, options))
}
