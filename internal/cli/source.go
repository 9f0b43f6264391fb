package cli

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"makespanner/internal/trace"
)

// traceSource is the argument of every command that reads a trace.
type traceSource struct {
	Trace   string   `arg:"" help:"The trace: a file, plain or packed, or a folder of its parts."`
	Format  string   `placeholder:"NAME" help:"Read it as this format, whatever it looks like: ${formats}."`
	Map     []string `placeholder:"FIELD=COLUMN[:UNIT]" sep:"none" help:"Read any table, taking a field from a column, or from a constant as in cpu==1. Repeat it."`
	Mapping string   `placeholder:"FILE" help:"Take the mapping from a YAML file; --map overrides its fields."`
	Strict  bool     `help:"Refuse the trace if any row is skipped."`

	mapping trace.Mapping // of Mapping and Map, once read has been called
}

func (s *traceSource) reading() trace.Reading {
	return trace.Reading{Format: s.Format, Mapping: s.mapping}
}

func (s *traceSource) readMapping() (trace.Mapping, error) {
	mapping := trace.Mapping{}
	if s.Mapping != "" {
		text, err := os.ReadFile(s.Mapping)
		if err != nil {
			return nil, err
		}
		fromFile, err := trace.ParseMapping(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Mapping, err)
		}
		maps.Copy(mapping, fromFile)
	}
	for _, flag := range s.Map {
		field, source, found := strings.Cut(flag, "=")
		if !found {
			return nil, fmt.Errorf("--map %s lacks a column; write it as in --map duration=elapsed:ms", flag)
		}
		mapping[strings.ToLower(strings.TrimSpace(field))] = source
	}
	return mapping.Normalize()
}

// read returns the trace and the hash of its file.
func (s *traceSource) read(ctx context.Context, out *streams) (*trace.Trace, string, error) {
	var err error
	if s.mapping, err = s.readMapping(); err != nil {
		return nil, "", err
	}
	file, size, err := trace.Open(s.Trace)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	report, finish := out.progress("reading")
	defer finish()
	hash := sha256.New()
	t, err := trace.Read(ctx, io.TeeReader(file, hash), trace.Options{
		Reading: s.reading(), Strict: s.Strict, Name: filepath.Base(s.Trace), Size: size,
		Progress: func(bytesRead int64) { report(bytesRead, size) },
	})
	if err != nil {
		return nil, "", err
	}
	return t, hex.EncodeToString(hash.Sum(nil)), nil
}
