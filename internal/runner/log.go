package runner

import (
	"log/slog"
	"time"
)

// LogEnd logs that a run is done or, if there is a failure, that it failed.
func LogEnd(log *slog.Logger, run int64, took time.Duration, failure string) {
	seconds := took.Round(time.Millisecond).Seconds()
	if failure != "" {
		log.Warn("run failed", "run", run, "seconds", seconds, "error", failure)
		return
	}
	log.Info("run done", "run", run, "seconds", seconds)
}
