package trace

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"makespanner/internal/sim"
)

func TestJSONRecords(t *testing.T) {
	type record struct {
		ID   jsonName   `json:"id"`
		Time jsonNumber `json:"ms"`
	}
	tests := []struct{ name, file, want string }{
		{"a list", "[\n{\"id\":7,\"ms\":1500},\n\n{\"id\":\"a\",\"ms\":\"2\"}]", "2:7=1.5 4:a=0.002 "},
		{"one after another", "{\"id\":1.0}{\"id\":null}\r\n{\"ms\":null}\n", "1:1=0 1:=0 2:=0 "},
		{"comments", "// \"a\n/* b\n**/{\"id\":\"c\\\"//d\" // e\n}", `3:c"//d=0 `},
		{"stray slash", "{\n/ }", "line 2: the JSON is not valid: invalid character '/'"},
		{"truncated", "[{},\n{\"id\":", "1:=0 line 2: the file ends in the middle"},
		{"unclosed list", "[{}\n", "1:=0 line 1: the file ends in the middle"},
		{"not a number", "{}\n{\n\"ms\":\"soon\"\n}", "1:=0 line 3, column ms: the value must be a number"},
		{"not an object", "[\n3]", "line 2, column 0: the value must be an object"},
		{"rubbish after", "{}\nx", "1:=0 line 2: the JSON is not valid"},
		{"too deep", `{"x":` + strings.Repeat("[", 10_001), "line 1: values are nested more than 100 deep (to raise the limit, start Makespanner with --limit nesting=200 or more)"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s, got := openJSON(iotest.OneByteReader(strings.NewReader(tt.file))), ""
			if err := s.records(decoding(s, func(r *record, line int) error {
				got += fmt.Sprintf("%d:%s=%v ", line, r.ID, r.Time.time(sim.Millisecond))
				return nil
			})); err != nil {
				got += err.Error()
			}
			if !strings.HasPrefix(got, tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}
