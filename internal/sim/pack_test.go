package sim

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"testing"
)

// scramble gives every field of every item any value, so that none can be left out unseen.
func scramble(v reflect.Value, random *rand.Rand) {
	switch {
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			scramble(v.Index(i), random)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			scramble(v.Field(i), random)
		}
	case v.CanInt():
		v.SetInt(int64(random.Uint64()) >> random.IntN(64))
	case v.CanUint():
		v.SetUint(random.Uint64())
	default:
		v.SetBool(random.IntN(2) == 0)
	}
}

func TestLongListsSurvivePacking(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lengths := []int{1, packedRows, packedRows + 1, 2 * packedRows, 2*packedRows + 7}
	for turn := range 2 {
		before := packed{problem: &Problem{Workload: &Workload{}, Cluster: Cluster{Groups: []NodeGroup{{Nodes: 1}}}}, result: &Result{}}
		before.problem.listNodes()
		for i, part := range before.parts() {
			if list := reflect.ValueOf(part).Elem(); asLong(part) != nil {
				length := lengths[(i+2*turn)%len(lengths)]
				list.Set(reflect.MakeSlice(list.Type(), length, length))
				scramble(list, random)
			}
		}
		var file bytes.Buffer
		if err := Pack(&file, before.problem, before.result); err != nil {
			t.Fatal(err)
		}
		if _, _, err := Unpack(bytes.NewReader(file.Bytes()[:file.Len()-1])); err == nil {
			t.Error("a file that was cut short was read")
		}
		problem, result, err := Unpack(bytes.NewReader(file.Bytes()))
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(problem.Workload, before.problem.Workload) || !reflect.DeepEqual(result, before.result) {
			t.Error("the lists changed")
		}
	}
}
