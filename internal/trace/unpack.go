package trace

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"makespanner/internal/limits"
)

// A packed file is yet to be unpacked.
type packed struct {
	member string // its path, if it is in an archive
	layers int
	open   func() (io.Reader, error)
}

// An unpacker gives the plain files inside a source: the source itself, or the
// members of its archives in order of their names.
type unpacker struct {
	*source
	pending []packed // the next is last
	members int
	notes   []string // for the report
}

func newUnpacker(from *source) *unpacker {
	return &unpacker{source: from, pending: []packed{{open: func() (io.Reader, error) { return from, nil }}}}
}

// next returns nil after the last file.
func (u *unpacker) next() (*input, error) {
	for len(u.pending) > 0 {
		file := u.pending[len(u.pending)-1]
		u.pending = u.pending[:len(u.pending)-1]
		if file.layers > limits.Layers.Int() {
			return nil, &Error{Reason: limits.Layers.Refusal("the file is packed in too many layers, more than %s; unpack it first")}
		}
		opened, err := file.open()
		if err != nil {
			return nil, err
		}
		content := bufio.NewReaderSize(opened, 64<<10)
		inner, isPacked, err := u.peel(content)
		if err != nil {
			return nil, err
		}
		if !isPacked {
			return newInput(u.source, file.member, content), nil
		}
		for _, member := range slices.Backward(inner) {
			member.member, member.layers = path.Join(file.member, member.member), file.layers+1
			u.pending = append(u.pending, member)
		}
	}
	return nil, nil
}

// peel undoes one layer of packing, which it recognises by its first bytes.
func (u *unpacker) peel(content *bufio.Reader) (inner []packed, isPacked bool, err error) {
	const tarMagicAt = 257
	start, _ := content.Peek(tarMagicAt + 5)
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		inner = []packed{u.layered("gzip", func() (io.Reader, error) { return gzip.NewReader(content) })}
	case bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")), len(start) > 4 && string(start[1:4]) == "\x2a\x4d\x18":
		// With no goroutines of its own, the decoder needs no closing.
		inner = []packed{u.layered("zstd", func() (io.Reader, error) { return zstd.NewReader(content, zstd.WithDecoderConcurrency(1)) })}
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		inner, err = u.listZip(content)
	case len(start) > tarMagicAt && string(start[tarMagicAt:]) == "ustar":
		inner, err = u.listTar(content)
	case bytes.HasPrefix(start, []byte(oldWorkbookMagic)):
		err = errOldWorkbook
	default:
		return nil, false, nil
	}
	return inner, true, err
}

func (u *unpacker) layered(name string, open func() (io.Reader, error)) packed {
	return packed{open: func() (io.Reader, error) {
		content, err := open()
		if err != nil {
			return nil, u.damaged(name, err)
		}
		return &layer{content, name, u.source}, nil
	}}
}

func (u *unpacker) listZip(content io.Reader) ([]packed, error) {
	file, err := u.spool(content)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, file.Size())
	if errors.Is(err, zip.ErrFormat) {
		err = io.ErrUnexpectedEOF // it began as a zip, and the directory comes last
	}
	if err != nil {
		return nil, u.damaged("zip", err)
	}
	if isWorkbook(archive) {
		return u.listWorkbook(file, archive)
	}
	var members []packed
	for _, entry := range archive.File {
		if entry.Mode().IsRegular() {
			member := u.layered("zip", func() (io.Reader, error) { return entry.Open() })
			member.member = entry.Name
			members = append(members, member)
		}
	}
	return u.arrange(members)
}

// listTar spools the archive, since its members may be in any order.
func (u *unpacker) listTar(content io.Reader) ([]packed, error) {
	file, err := u.spool(content)
	if err != nil {
		return nil, err
	}
	var members []packed
	for archive := tar.NewReader(file); len(members) <= limits.Files.Int(); {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, u.damaged("tar", err)
		}
		if start, _ := file.Seek(0, io.SeekCurrent); entry.Typeflag == tar.TypeReg {
			members = append(members, packed{member: entry.Name, open: func() (io.Reader, error) {
				return io.NewSectionReader(file, start, entry.Size), u.ctx.Err()
			}})
		}
	}
	return u.arrange(members)
}

// arrange sorts members by name, without those that file managers hide.
func (u *unpacker) arrange(members []packed) ([]packed, error) {
	if u.members += len(members); u.members > limits.Files.Int() {
		return nil, &Error{Reason: limits.Files.Refusal("the archive holds more than %s files; use a part of it")}
	}
	members = slices.DeleteFunc(members, func(m packed) bool { return isHidden(m.member) })
	keys := make(map[string]string, len(members))
	for _, m := range members {
		keys[m.member] = sortKey(m.member)
	}
	slices.SortStableFunc(members, func(a, b packed) int { return strings.Compare(keys[a.member], keys[b.member]) })
	return members, nil
}

var digitRun = regexp.MustCompile(`[0-9]+`)

// sortKey puts part-0 before part-2 before part-10. The numeric collation of
// x/text would put part-0 last.
func sortKey(name string) string {
	return digitRun.ReplaceAllStringFunc(strings.ToLower(name), func(digits string) string {
		digits = strings.TrimLeft(digits, "0")
		return fmt.Sprintf("%05d%s", len(digits), digits)
	})
}

func isHidden(name string) bool {
	name = path.Clean("/" + name)
	return strings.Contains(name, "/.") || strings.Contains(name, "/__MACOSX/")
}
