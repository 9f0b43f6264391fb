package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/disk"
)

// A Disk is the one that holds the data folder, in bytes.
type Disk struct {
	Size int64 `json:"size"`
	Free int64 `json:"free"`
}

// Disk reads no file, so any page can ask.
func (s *Store) Disk(ctx context.Context) (Disk, error) {
	usage, err := disk.UsageWithContext(ctx, s.dir)
	if err != nil {
		return Disk{}, err
	}
	return Disk{Size: int64(usage.Total), Free: int64(usage.Free)}, nil
}

// A DiskUse gives the bytes of the data folder's files. The kinds add up to Total.
type DiskUse struct {
	Total   int64 `json:"total"`
	Results int64 `json:"results"`
	Traces  int64 `json:"traces"`
	Catalog int64 `json:"catalog"`
	Deleted int64 `json:"deleted"` // files that only deleted things have
	Other   int64 `json:"other"`   // what is being written or sent, and tables that wait for a mapping
	Disk    Disk  `json:"disk"`

	LargestTraces      []Holder `json:"largest_traces"`
	LargestExperiments []Holder `json:"largest_experiments"`
}

// A Holder is a trace or an experiment, with the bytes of its runs' results and of a trace's file.
type Holder struct {
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	Runs  int    `json:"runs"`
	Bytes int64  `json:"bytes"`
}

// DiskUse measures the data folder.
func (s *Store) DiskUse(ctx context.Context) (use DiskUse, err error) {
	sizes, err := s.fileSizes()
	if err != nil {
		return use, err
	}
	const (
		result = `'` + resultsFolder + `/' || runs.id || '.db'`
		upload = `'` + uploadsFolder + `/' || hash`
	)
	if use.LargestTraces, err = s.largest(ctx, sizes, `SELECT id, name, (SELECT count(*) FROM runs WHERE trace_id = traces.id),
		(SELECT json_insert(json_group_array(`+result+`), '$[#]', `+upload+`) FROM runs WHERE trace_id = traces.id) FROM traces`); err != nil {
		return use, err
	}
	if use.LargestExperiments, err = s.largest(ctx, sizes, `SELECT experiments.id, name, count(*), json_group_array(`+result+`)
		FROM experiments JOIN (SELECT DISTINCT experiment_id, run_id AS id FROM points) AS runs ON experiment_id = experiments.id
		GROUP BY experiments.id`); err != nil {
		return use, err
	}
	for _, kind := range []struct {
		bytes *int64
		files string
	}{
		{&use.Results, `SELECT ` + result + ` FROM runs`},
		{&use.Traces, `SELECT ` + upload + ` FROM traces`},
		{&use.Deleted, `SELECT ` + result + ` FROM deleted_runs AS runs UNION ALL SELECT ` + upload + ` FROM deleted_traces`},
	} {
		for path, err := range each(ctx, s.db, scanValue[string], kind.files) {
			if err != nil {
				return use, err
			}
			*kind.bytes += sizes[path]
			delete(sizes, path)
		}
	}
	for path, size := range sizes {
		if strings.HasPrefix(path, catalogFile) {
			use.Catalog += size
		} else {
			use.Other += size
		}
	}
	use.Total = use.Results + use.Traces + use.Catalog + use.Deleted + use.Other
	use.Disk, err = s.Disk(ctx)
	return use, err
}

// fileSizes returns the size of each file by its path within the folder. It passes over
// what vanishes meanwhile, and what is another user's, such as lost+found.
func (s *Store) fileSizes() (map[string]int64, error) {
	sizes := map[string]int64{}
	err := fs.WalkDir(os.DirFS(s.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var file fs.FileInfo
			if file, err = entry.Info(); err == nil {
				sizes[path] = file.Size()
			}
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return nil
		}
		return err
	})
	return sizes, err
}

// largest ranks the rows of a query, which are an id, a name, a count of runs and a list of files.
func (s *Store) largest(ctx context.Context, sizes map[string]int64, query string) ([]Holder, error) {
	const most = 10
	holders, err := all(ctx, s.db, func(row scanner) (h Holder, err error) {
		var files []string
		err = row.Scan(&h.ID, &h.Name, &h.Runs, asJSON{&files})
		for _, path := range files {
			h.Bytes += sizes[path]
		}
		return h, err
	}, query)
	slices.SortStableFunc(holders, func(a, b Holder) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return holders[:min(len(holders), most)], err
}
