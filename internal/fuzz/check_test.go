package fuzz

import (
	"errors"
	"testing"

	"makespanner/internal/limits"
)

// TestMain lowers the limits, so that no time goes on inputs that are merely large.
func TestMain(m *testing.M) {
	if err := limits.Set([]string{"tasks=2k", "instances=2k", "nodes=2k", "sweep=2k", "unpacked=4MiB", "workbook=4MiB"}); err != nil {
		panic(err)
	}
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// accepted returns a seed that parses: one that did not would lead the fuzzer nowhere.
func accepted[T any, Text string | []byte](f *testing.F, seed Text, parse func(Text) (T, error)) string {
	f.Helper()
	if _, err := parse(seed); err != nil {
		f.Errorf("a seed is refused: %v", err)
	}
	return string(seed)
}

// refused says whether there is an error, which must be of the type that users are shown.
func refused[E error](t *testing.T, err error) bool {
	t.Helper()
	if _, shown := errors.AsType[E](err); err != nil && !shown {
		t.Fatalf("the error is a %T, not the input's fault: %v", err, err)
	}
	return err != nil
}

// sameAgain requires that what is written of a value parses, and is then written alike.
func sameAgain[T any, Text string | []byte](t *testing.T, value T, write func(T) (Text, error), parse func(Text) (T, error)) {
	t.Helper()
	text, err := write(value)
	must(t, err)
	back, err := parse(text)
	if err != nil {
		t.Fatalf("%q was written, and does not parse: %v", text, err)
	}
	if again, err := write(back); err != nil || string(again) != string(text) {
		t.Fatalf("%q came back as %q (%v)", text, again, err)
	}
}

// surely is for sameAgain, of a way of writing that cannot fail.
func surely[T any](write func(T) string) func(T) (string, error) {
	return func(value T) (string, error) { return write(value), nil }
}
