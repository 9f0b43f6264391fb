package server

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// The most files in one upload, and the length of any other field.
const (
	mostUploadFiles = 2000
	mostFieldBytes  = 64 << 10
)

// A keptTable is the error for a table that waits, as an upload, for a mapping.
type keptTable struct {
	error
	upload store.Upload
}

func (k keptTable) Unwrap() error { return k.error }

// receiveTrace streams the multipart fields "file" to disk and reads them as one
// trace. Nothing is left of a refused file, unless keepTables is set and it only
// needs a mapping. Only a route that ends in /traces may take a large one.
func (s *Server) receiveTrace(c echo.Context, keepTables bool) (store.Trace, error) {
	ctx := c.Request().Context()
	files, options, err := s.receiveForm(c)
	if err != nil {
		s.runner.Release(ctx, files...)
		return store.Trace{}, err
	}
	upload, err := s.runner.Bundle(ctx, files)
	if err != nil {
		return store.Trace{}, err
	}
	added, err := s.readUpload(c, upload, options)
	if _, isTable := errors.AsType[*trace.UnknownTable](err); isTable && keepTables {
		kept := keptTable{err, upload}
		if err = s.store.HoldUpload(ctx, upload); err == nil {
			return added, kept
		}
	}
	s.runner.Release(ctx, upload)
	return added, err
}

func (s *Server) receiveForm(c echo.Context) (files []store.Upload, options trace.Options, err error) {
	noFile := badField("file", "send the trace as the multipart field of this name, as in curl -F file=@trace.swf")
	form, err := c.Request().MultipartReader()
	if err != nil {
		return nil, options, noFile
	}
	for err == nil {
		var part *multipart.Part
		var file store.Upload
		switch part, err = form.NextPart(); {
		case err != nil:
		case part.FormName() != "file":
			err = readOption(part, &options)
		case len(files) == mostUploadFiles:
			err = badField("file", "there are more than %d files; send them as one zip or tar", mostUploadFiles)
		default:
			if file, err = s.runner.Receive(c.Request().Context(), part.FileName(), part); err == nil {
				files = append(files, file)
			}
		}
	}
	switch {
	case err == io.EOF && len(files) > 0: //nolint:errorlint // a form that is cut short gives a wrapped EOF
		return files, options, nil
	case errors.Is(err, io.EOF) && len(files) == 0:
		err = noFile
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = badField("file", "the upload was cut short; send it again")
	}
	return files, options, err
}

func readOption(part *multipart.Part, options *trace.Options) error {
	name := part.FormName()
	text, err := io.ReadAll(io.LimitReader(part, mostFieldBytes+1))
	switch {
	case err != nil:
		return err
	case name != "format" && name != "strict" && name != "mapping":
		return badField("file", "send the trace as the multipart field of this name; the others are format, strict and mapping, not %q", name)
	case len(text) > mostFieldBytes:
		return badField(name, "is longer than %d KiB", mostFieldBytes>>10)
	case name == "format":
		options.Format = strings.TrimSpace(string(text))
	case name == "strict":
		if options.Strict, err = strconv.ParseBool(string(text)); err != nil {
			return badField(name, "must be true or false")
		}
	default:
		if options.Mapping, err = trace.ParseMapping(text); err != nil {
			return badField(name, "%w", err)
		}
	}
	return nil
}

// A readingMeter is how far a file has been read.
type readingMeter struct {
	done  atomic.Int64
	total int64
}

// readUpload makes a trace of an upload. A request that brings a ticket can be
// followed at /reading?ticket=… meanwhile.
func (s *Server) readUpload(c echo.Context, upload store.Upload, options trace.Options) (store.Trace, error) {
	if ticket := c.Request().Header.Get("Upload-Ticket"); ticket != "" {
		meter := &readingMeter{total: upload.Bytes}
		options.Progress = meter.done.Store
		s.readings.Store(ticket, meter)
		defer s.readings.Delete(ticket)
	}
	return s.runner.ReadUpload(c.Request().Context(), upload, options)
}

func (s *Server) showReadingProgress(c echo.Context) error {
	var done, total int64
	found, _ := s.readings.Load(c.QueryParam("ticket"))
	if meter, isReading := found.(*readingMeter); isReading {
		done, total = meter.done.Load(), meter.total
	}
	return c.JSON(http.StatusOK, echo.Map{"done": done, "total": total})
}
