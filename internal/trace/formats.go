package trace

import (
	"fmt"
	"strings"
)

// A Format is a kind of file that Read understands.
type Format struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`

	detect func(head string) bool       // given the first lines of the decoded content
	read   func(*input) (*Trace, error) // fills in Workload, and Cluster if there is one
}

// Formats lists every format. The first to recognise a file reads it, so the
// more particular come first.
var Formats = []*Format{
	// Workflows and benchmarks.
	{"opendc", "OpenDC", "The tasks.parquet of an OpenDC workload, alone or in its folder.", detectOpenDC, readOpenDC},
	{"wta", "Workflow Trace Archive", "The Parquet tasks table of a trace, alone or in its zip.", detectWTA, readWTA},
	{"wfformat", "WfFormat", "A WfCommons workflow instance in JSON, versions 1.2 to 1.5.", detectWfFormat, readWfFormat},
	{"dax", "Pegasus DAX", "A workflow in XML, with a run time for each job.", detectDAX, readDAX},
	{"psplib", "PSPLIB", "Single-mode project scheduling instances, each with its own capacities.", detectPSPLIB, readPSPLIB},

	// Cloud traces.
	{"alibaba2018", "Alibaba 2018", "The batch_task table, with each job's graph in its task names.", alibaba2018.detect, readAlibaba2018},
	{"alibaba2017", "Alibaba 2017", "The batch_task table, without dependencies.", alibaba2017.detect, readAlibaba2017},
	{"alibaba-gpu2023", "Alibaba GPU 2023", "A pod list, with shares and models of GPUs.", detectAlibabaGPU2023, readAlibabaGPU2023},
	{"alibaba-gpu2025", "Alibaba GPU 2025", "Inference instances of recommendation models.", detectAlibabaGPU2025, readAlibabaGPU2025},
	{"google2011", "Google 2011", "The task_events table, in one part or several.", googleTaskEvents.detect, readGoogle},
	{"azure", "Azure VMs", "The vmtable of the Azure Public Dataset, V1 or V2.", azureVMs.detect, readAzure},
	{"gwf", "GWF workflows", "OpenDC's dialect of the Grid Workloads Format, with dependencies.", detectGWF, readGWF},

	// Batch systems and Hadoop.
	{"sls", "YARN SLS", "Jobs for Hadoop's Scheduler Load Simulator: JSON objects, one after another.", detectSLS, readSLS},
	{"rumen", "Hadoop Rumen", "MapReduce job histories as JSON, with every attempt of every task.", detectRumen, readRumen},
	{"batsim", "Batsim", "A JSON workload of jobs whose profiles are delays, or sequences of them.", detectBatsim, readBatsim},
	{"philly", "Microsoft Philly", "cluster_job_log: a JSON list of GPU jobs and their attempts.", detectPhilly, readPhilly},
	{"sacct", "Slurm sacct", "Slurm's accounting, with any columns: parsable or in fixed widths.", detectSlurm, readSlurm},

	// Tables of no particular system.
	{"swf", "Standard Workload Format", "Batch logs of the Parallel Workloads Archive: a job a line, 18 fields.", detectSWF, readSWF},
	{"csv", "Native CSV", "A task a row, under a header with duration and a demand such as cpu.", detectNative, readNative},
}

// FormatNames lists the names of the formats.
func FormatNames() []string {
	var names []string
	for _, format := range Formats {
		names = append(names, format.Name)
	}
	return names
}

// lookupFormat returns nil for no name.
func lookupFormat(name string) (*Format, error) {
	for _, format := range Formats {
		if strings.EqualFold(format.Name, name) {
			return format, nil
		}
	}
	if name == "" {
		return nil, nil
	}
	return nil, &Error{Reason: fmt.Sprintf("there is no format %s; choose from %s", quote(name), strings.Join(FormatNames(), ", "))}
}

// detectFormat returns nil if no format recognises the head.
func detectFormat(head string) *Format {
	for _, format := range Formats {
		if format.detect(head) {
			return format
		}
	}
	return nil
}

func unrecognised(head string) error {
	known := "the formats are " + strings.Join(FormatNames(), ", ")
	first, _, _ := strings.Cut(strings.TrimSpace(head), "\n")
	switch {
	case first == "":
		return &Error{Reason: "the file is empty"}
	case strings.ContainsFunc(head, func(r rune) bool { return r < '\t' }):
		return &Error{Reason: "the file is binary, and of no known format; " + known + ", plain or as gzip, zstd, zip or tar"}
	case strings.Contains(head, "<configuration") || strings.Contains(head, "<allocations"):
		return &Error{Reason: "the file configures a YARN scheduler, and holds no jobs; import it on the Queues page, or give it to --config"}
	}
	return &Error{Reason: fmt.Sprintf(
		"the format of a file that begins %s is not recognised; %s. A CSV file needs a header such as job,submit,duration,cpu,memory",
		quote(strings.TrimSpace(first)), known)}
}
