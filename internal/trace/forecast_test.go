package trace

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestTheSizeOfAFileChangesNothingButRoom(t *testing.T) {
	const rows = 40_000
	tests := []struct{ name, header, row string }{
		{"csv", "job,duration,cpu,user\n", "%d,%d,1,u%d\n"},
		{"swf", "", "%d 0 5 %d 1 -1 -1 1 -1 -1 1 %d 1 1 1 1 -1 -1\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var file strings.Builder
			file.WriteString(test.header)
			for i := range rows {
				fmt.Fprintf(&file, test.row, 100_000+i, 100+i%900, i%7)
			}
			read := func(size int) *Trace {
				got, err := Read(t.Context(), strings.NewReader(file.String()), Options{Size: int64(size)})
				if err != nil {
					t.Fatal(err)
				}
				return got
			}
			want, forecast := read(0), read(file.Len())
			if !reflect.DeepEqual(forecast, want) || !reflect.DeepEqual(read(1<<50), want) {
				t.Error("the trace differs from that read without a size")
			}
			if got, doubled := cap(forecast.Workload.Tasks), cap(want.Workload.Tasks); got >= doubled {
				t.Errorf("there is room for %d tasks, and for %d without a size", got, doubled)
			}
		})
	}
}
