package cores

import "testing"

func TestCoresAreSpareWhileHalfAreFree(t *testing.T) {
	for range count / 2 {
		defer Occupy()()
	}
	if !Spare() {
		t.Errorf("none is spare with half of %d occupied", count)
	}
	release := Occupy()
	if Spare() {
		t.Errorf("one is spare with over half of %d occupied", count)
	}
	if release(); !Spare() {
		t.Error("a released core is not spare")
	}
}
