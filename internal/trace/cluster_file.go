package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"makespanner/internal/cluster"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
	"makespanner/internal/yamlwalk"
)

// MaxClusterYAMLBytes is the size of the largest cluster in YAML, which is read whole.
const MaxClusterYAMLBytes = 16 << 20

// A ClusterFile is a cluster, and what was learnt in reading it.
type ClusterFile struct {
	Format  string      `json:"format"` // the Name of one of ClusterFormats
	Report  Report      `json:"report"`
	Cluster sim.Cluster `json:"cluster"`
}

// A ClusterFormat is a kind of file that ReadCluster understands.
type ClusterFormat struct {
	Name, Title string

	detect func(head string) bool
	read   func(*input) (sim.Cluster, error)
}

// ClusterFormats lists every format of a cluster. The first to recognise a file reads it.
var ClusterFormats = []*ClusterFormat{
	{"kubectl", "kubectl get nodes -o json", detectKubectl, readKubectl},
	{"sls-nodes", "YARN SLS nodes", detectSLSNodes, readSLSNodes},
	{"rumen-topology", "Rumen topology", detectRumenTopology, readRumenTopology},
	{"yarn-nodes", "yarn node -list -showDetails", yarnNodesHeader.MatchString, readYARNNodes},
	{"sinfo", "Slurm sinfo", detectSinfo, readSinfo},
	{"alibaba-machines", "Alibaba machine_meta", alibabaMachines.detect, readAlibabaMachines},
	{"alibaba-gpu-nodes", "Alibaba GPU node list", detectAlibabaNodes, readAlibabaNodes},
	{"google-machines", "Google machine_events", googleMachines.detect, readGoogleMachines},
	{"philly-machines", "Philly machine list", detectPhillyMachines, readPhillyMachines},
	{"alea-machines", "Alea machines", detectAleaMachines, readAleaMachines},
	{"yaml", "Makespanner YAML", clusterYAMLKey.MatchString, readClusterYAML},
}

// ErrIsCluster is wrapped by the error that Read gives for a file that describes a cluster.
var ErrIsCluster = errors.New("the file describes a cluster")

// ReadCluster reads a cluster: plain, compressed, or the one among the files of
// an archive. If the fault is the file's, the error wraps an *Error. The
// options' Reading, which is a trace's, plays no part.
func ReadCluster(ctx context.Context, r io.Reader, o Options) (*ClusterFile, error) {
	return readSource(ctx, r, o, func(from *source) (*ClusterFile, error) {
		file, err := readOnlyCluster(newUnpacker(from))
		if err != nil {
			return nil, err
		}
		if o.Strict && len(file.Report.Skipped) > 0 {
			return nil, &Error{Reason: "strict reading allows no skipped row: " + file.Report.whySkipped()}
		}
		return file, nil
	})
}

func readOnlyCluster(files *unpacker) (file *ClusterFile, err error) {
	var refusal error = &Error{Reason: "the archive holds no cluster; " + clusterFormatsInWords()}
	for {
		in, err := files.next()
		switch {
		case err != nil:
			return nil, err
		case in == nil && file == nil:
			return nil, refusal
		case in == nil:
			return file, nil
		}
		switch format := detectClusterFormat(in.head); {
		case format == nil && in.member == "":
			refusal = notACluster(in.head)
		case format == nil:
		case file != nil:
			return nil, &Error{Reason: fmt.Sprintf("the archive holds several clusters, such as %s and %s; unpack it and choose one", quote(file.Report.member), quote(in.member))}
		default:
			if file, err = format.readFile(in); err != nil {
				return nil, err
			}
		}
	}
}

func (f *ClusterFormat) readFile(in *input) (file *ClusterFile, err error) {
	file = &ClusterFile{Format: f.Name, Report: Report{member: in.member}}
	in.report = &file.Report
	// A cluster is kept as JSON and edited as YAML, which hold only UTF-8.
	in.head, _ = unicode.UTF8.NewDecoder().String(in.head)
	in.content = unicode.UTF8.NewDecoder().Reader(in.content)
	if file.Cluster, err = f.read(in); err != nil {
		return nil, in.locate(err)
	}
	_, _ = io.Copy(io.Discard, in) // checksums come last; the source keeps any failure
	switch err := file.Cluster.Validate(); {
	case err != nil && len(file.Cluster.Groups) == 0 && len(file.Report.Skipped) > 0:
		return nil, in.locate(&Error{Reason: "the file has no usable node; every one was skipped: " + file.Report.whySkipped()})
	case err != nil:
		return nil, in.locate(&Error{Reason: err.Error()})
	}
	return file, nil
}

// detectClusterFormat returns nil if no format recognises the head.
func detectClusterFormat(head string) *ClusterFormat {
	for _, format := range ClusterFormats {
		if format.detect(head) {
			return format
		}
	}
	return nil
}

// listsNodes tells a table of nodes from one of tasks, which also has cpu and memory.
func listsNodes(head string, h header) bool {
	return !slices.ContainsFunc(h.columns, func(c column) bool { return titleOfJobs.MatchString(c.name) }) && detectClusterFormat(head) != nil
}

var titleOfJobs = regexp.MustCompile(`(?i)^(job_?id|duration|run_?time|elapsed|submit|start)`)

func clusterFormatsInWords() string {
	var titles []string
	for _, format := range ClusterFormats {
		titles = append(titles, format.Title)
	}
	return "a cluster is read from " + strings.Join(titles, ", ")
}

func notACluster(head string) error {
	first, _, _ := strings.Cut(strings.TrimSpace(head), "\n")
	if first == "" {
		return &Error{Reason: "the file is empty"}
	}
	if format := detectFormat(head); format != nil {
		return &Error{Reason: "the file is a trace (" + format.Title + "), not a cluster; add it on the Traces page, or give it as the command's TRACE"}
	}
	return &Error{Reason: "the format of a file that begins " + quote(strings.TrimSpace(first)) + " is not recognised; " + clusterFormatsInWords()}
}

// notATrace says where a cluster goes that was given as a trace.
func notATrace(format *ClusterFormat) error {
	return clusterAsTrace{&Error{Reason: fmt.Sprintf(
		"%v (%s), not a workload; import it on the Clusters page, or give it to --cluster", ErrIsCluster, format.Title)}}
}

type clusterAsTrace struct{ fault *Error }

func (e clusterAsTrace) Error() string   { return e.fault.Error() }
func (e clusterAsTrace) Unwrap() []error { return []error{e.fault, ErrIsCluster} }

// clusterYAMLKey also takes groups without their heading, so that the reader can say what is missing.
var clusterYAMLKey = regexp.MustCompile(`(?im)^[ {]*"?groups"? *:|\A(\s|#.*|---)*(- )?(group|nodes|cpu) *:.*\s+(- )?\w+ *:`)

func readClusterYAML(in *input) (sim.Cluster, error) {
	text, err := io.ReadAll(io.LimitReader(in, MaxClusterYAMLBytes+1))
	if err != nil {
		return sim.Cluster{}, err
	}
	if len(text) > MaxClusterYAMLBytes {
		return sim.Cluster{}, &Error{Reason: "the YAML is larger than " + quantity.Memory(MaxClusterYAMLBytes>>20) + "; put like nodes in one group"}
	}
	c, err := cluster.ParseYAML(text)
	if fault, found := errors.AsType[*yamlwalk.Error](err); found {
		err = &Error{Line: fault.Line, Reason: fault.Reason}
	}
	in.report.Records = int64(len(c.Groups))
	return c, err
}
