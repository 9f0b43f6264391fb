// Package nocgo is all of the program that Go builds when it finds no C compiler,
// which it does without a word.
package nocgo

import (
	"fmt"
	"os"
)

// Main says what to install, and exits.
func Main() {
	fmt.Fprint(os.Stderr, `makespanner: this program was built without a C compiler, which SQLite needs. Install one:

  Debian, Ubuntu   sudo apt install build-essential
  Fedora, RHEL     sudo dnf install gcc
  macOS            xcode-select --install
  Windows          install MinGW-w64, and put its gcc on the PATH

Then, in the source folder: CGO_ENABLED=1 go install ./cmd/...
`)
	os.Exit(1)
}
