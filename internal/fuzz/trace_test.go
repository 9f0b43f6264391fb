package fuzz

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"makespanner/internal/cluster"
	"makespanner/internal/sim"
	"makespanner/internal/trace"
)

func FuzzNativeCSV(f *testing.F)   { fuzzTraces(f, nativeSeeds) }
func FuzzSWF(f *testing.F)         { fuzzTraces(f, swfSeeds) }
func FuzzSlurm(f *testing.F)       { fuzzTraces(f, slurmSeeds) }
func FuzzJSONTraces(f *testing.F)  { fuzzTraces(f, jsonSeeds) }
func FuzzWorkflows(f *testing.F)   { fuzzTraces(f, workflowSeeds) }
func FuzzCloudTables(f *testing.F) { fuzzTraces(f, cloudSeeds) }
func FuzzParquet(f *testing.F)     { fuzzTraces(f, parquetSeeds(f)) }
func FuzzPacking(f *testing.F)     { fuzzTraces(f, packedSeeds(f)) }

// fuzzTraces requires that a file is refused as its own fault, or else converts to
// native CSV that reads back as the same tasks.
func fuzzTraces(f *testing.F, seeds []seed) {
	for _, s := range seeds {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read, err := trace.Read(t.Context(), strings.NewReader(text), trace.Options{Size: int64(len(text))})
		if !refused[*trace.Error](t, err) {
			checkConversion(t, read.Workload)
		}
	})
}

func checkConversion(t *testing.T, w *sim.Workload) {
	var file strings.Builder
	_, err := trace.WriteNative(&file, w)
	must(t, err)
	back, err := trace.Read(t.Context(), strings.NewReader(file.String()), trace.Options{Strict: true})
	if err != nil {
		t.Fatalf("its conversion does not read: %v\n%q", err, file.String())
	}
	if got, want := figuresOf(back.Workload), figuresOf(w); !reflect.DeepEqual(got, want) {
		t.Fatalf("its conversion has\n%v, want\n%v\n%q", got, want, file.String())
	}
}

// figuresOf lists what decides each task's schedule.
func figuresOf(w *sim.Workload) (tasks [][]any) {
	for id := range sim.TaskID(len(w.Tasks)) {
		task := w.TaskSpec(id)
		tasks = append(tasks, []any{
			task.Submit, task.Duration, task.Estimate, task.Limit, task.Count, task.Gang, slices.Clone(task.Demand),
			slices.Sorted(slices.Values(w.Parents(id))),
		})
	}
	return tasks
}

func FuzzClusterFiles(f *testing.F) {
	for _, s := range clusterSeeds {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := trace.ReadCluster(t.Context(), strings.NewReader(text), trace.Options{}); !refused[*trace.Error](t, err) {
			checkClusterYAML(t, file.Cluster)
		}
	})
}

func checkClusterYAML(t *testing.T, c sim.Cluster) {
	sameAgain(t, c, cluster.YAML, cluster.ParseYAML)
}

func FuzzMapping(f *testing.F) {
	f.Add("job: pod\nduration: elapsed:ms\ncpu: =1\nmemory: 3:GiB\n", "pod,elapsed,mem\na,1500,2\nb,3,250Mi\n")
	f.Add("start: 1:date\nend: 2\ngpu: 3:percent\nparents: 5\ntask: 4\n", "2024-01-01 10:00;2024-01-01 11:00;50;a;\n2024-01-02 10:00;2024-01-02 11:00;100;b;a\n")
	f.Fuzz(func(t *testing.T, mapping, table string) {
		_, err := trace.ReadSample(t.Context(), strings.NewReader(table))
		refused[*trace.Error](t, err)
		m, err := trace.ParseMapping([]byte(mapping))
		if err != nil {
			return
		}
		sameAgain(t, m, trace.Mapping.YAML, trace.ParseMapping)
		read, err := trace.Read(t.Context(), strings.NewReader(table), trace.Options{Reading: trace.Reading{Mapping: m}})
		if !refused[*trace.Error](t, err) {
			checkConversion(t, read.Workload)
		}
	})
}

func FuzzSchedulesAndEvents(f *testing.F) {
	f.Add("job,task,instance,node,start,end,slots,device,ending\nj,a,0,n1,0,1.5,2,1,preempted\nTotal,,,,,1.5,,,\n")
	f.Add("time,nodes,event\n+2h,n1-n8,lost\n2024-01-01 10:00,\"n[1-2]\",return\n5,rack=r1,drain\n7,10%,down\n")
	problem := smallProblem(f)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := trace.ReadSchedule(t.Context(), strings.NewReader(text), trace.Options{})
		refused[*trace.Error](t, err)
		events, err := trace.ReadNodeEvents(t.Context(), strings.NewReader(text), "")
		refused[*trace.Error](t, err)
		for _, event := range events {
			if !slices.Contains(sim.NodeActions, event.Event) {
				t.Fatalf("the event %q was accepted", event.Event)
			}
			checkSelection(t, problem, event.Nodes)
		}
	})
}

func TestEveryFormatHasASeed(t *testing.T) {
	seeded := map[string]bool{}
	for _, s := range slices.Concat(nativeSeeds, swfSeeds, slurmSeeds, jsonSeeds, workflowSeeds, cloudSeeds, parquetSeeds(t), packedSeeds(t)) {
		if read, err := trace.Read(t.Context(), strings.NewReader(s.text), trace.Options{}); err != nil || read.Format != s.format {
			t.Errorf("a seed does not read as %s: %v", s.format, err)
		}
		seeded[s.format] = true
	}
	for _, s := range clusterSeeds {
		if read, err := trace.ReadCluster(t.Context(), strings.NewReader(s.text), trace.Options{}); err != nil || read.Format != s.format {
			t.Errorf("a seed does not read as %s: %v", s.format, err)
		}
		seeded[s.format] = true
	}
	names := trace.FormatNames()
	for _, format := range trace.ClusterFormats {
		names = append(names, format.Name)
	}
	if missing := slices.DeleteFunc(names, func(name string) bool { return seeded[name] }); len(missing) > 0 {
		t.Errorf("no seed of %v", missing)
	}
}

func parquetSeeds(t testing.TB) []seed {
	type wta struct {
		ID       int64   `parquet:"id"`
		Workflow int32   `parquet:"workflow_id,dict"`
		Submit   int64   `parquet:"ts_submit,delta"`
		Runtime  float64 `parquet:"runtime"`
		CPUs     float64 `parquet:"resource_amount_requested"`
		Parents  []int64 `parquet:"parents,list"`
	}
	type openDC struct {
		ID       string `parquet:"id"`
		Submit   int64  `parquet:"submission_time,timestamp"`
		Duration int64  `parquet:"duration"`
		CPUs     int32  `parquet:"cpu_count"`
		Memory   int64  `parquet:"mem_capacity,optional"`
	}
	var first, second bytes.Buffer
	must(t, parquet.Write(&first, []wta{{1, 1, 0, 5, 1, nil}, {2, 1, 0, 7, 2, []int64{1}}}))
	must(t, parquet.Write(&second, []openDC{{"a", 1000, 5000, 2, 1024}}, parquet.Compression(&parquet.Snappy)))
	return []seed{{"wta", first.String()}, {"opendc", second.String()}}
}

func packedSeeds(t testing.TB) (seeds []seed) {
	table := []byte("duration,cpu\n1,1\n")
	files := fstest.MapFS{"part-1.csv": {Data: table}, "part-2.csv": {Data: table}}
	var packed [5]bytes.Buffer

	gzipped := gzip.NewWriter(&packed[0])
	_, err := gzipped.Write(table)
	must(t, errors.Join(err, gzipped.Close()))
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderCRC(false))
	must(t, err)
	packed[1].Write(encoder.EncodeAll(table, nil))
	zipped, tarred := zip.NewWriter(&packed[2]), tar.NewWriter(&packed[3])
	must(t, errors.Join(zipped.AddFS(files), zipped.Close(), tarred.AddFS(files), tarred.Close()))
	book := excelize.NewFile()
	must(t, errors.Join(book.SetSheetRow("Sheet1", "A1", &[]any{"duration", "cpu"}), book.SetSheetRow("Sheet1", "A2", &[]any{1, 1}), book.Write(&packed[4])))

	for i := range packed {
		seeds = append(seeds, seed{"csv", packed[i].String()})
	}
	return seeds
}
