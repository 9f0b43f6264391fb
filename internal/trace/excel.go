package trace

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"makespanner/internal/limits"
)

// oldWorkbookMagic begins an .xls file, and an .xlsx file that has a password.
const oldWorkbookMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

var errOldWorkbook = &Error{Reason: "the file is an old Excel workbook (.xls), or has a password; save it as .xlsx without a password, or as CSV"}

func isWorkbook(archive *zip.Reader) bool {
	return slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return entry.Name == "xl/workbook.xml" })
}

// listWorkbook gives the sheet that holds the table as CSV, with a line for each row.
func (u *unpacker) listWorkbook(file *io.SectionReader, archive *zip.Reader) ([]packed, error) {
	if err := u.checkWorkbook(archive); err != nil {
		return nil, err
	}
	opened, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: limits.Workbook.Value()})
	if err != nil {
		return nil, u.damaged("Excel", err)
	}
	u.cleanups = append(u.cleanups, func() { _ = opened.Close() })
	book, err := newWorkbook(opened)
	if err != nil {
		return nil, u.damaged("Excel", err)
	}
	name, width := book.chooseSheet()
	note := "The table is the workbook's sheet " + quote(name) + ", and line numbers are its rows."
	if others := len(book.GetSheetList()) - 1; others > 0 {
		note += fmt.Sprintf(" Other sheets, which were not read: %d.", others)
	}
	u.notes, u.members = append(u.notes, note), max(u.members, 1)
	sheet := u.layered("Excel", func() (io.Reader, error) {
		text, err := book.openSheet(name, width)
		if err == nil {
			u.cleanups = slices.Insert(u.cleanups, 0, text.close)
		}
		return text, err
	})
	sheet.member = "sheet " + quote(name)
	return []packed{sheet}, nil
}

// checkWorkbook refuses what is too large, and broken XML, which excelize would
// take for the end of a sheet.
func (u *unpacker) checkWorkbook(archive *zip.Reader) error {
	size, most := uint64(0), uint64(limits.Workbook.Value())
	for _, entry := range archive.File {
		if size += min(entry.UncompressedSize64, most+1); size > most {
			return &Error{Reason: limits.Workbook.Refusal("the workbook unpacks to more than %s; save its table as CSV")}
		}
	}
	if err := checkGrowth(u.done, int64(size)); err != nil {
		return err
	}
	for _, entry := range archive.File {
		if path.Dir(entry.Name) != "xl/worksheets" || path.Ext(entry.Name) != ".xml" {
			continue
		}
		content, err := entry.Open()
		for stream := openXML(&layer{content, "Excel", u.source}); err == nil; {
			_, err = stream.next()
		}
		if refusal, is := errors.AsType[*Error](err); is {
			return refusal
		}
		if !errors.Is(err, io.EOF) {
			return u.damaged("Excel", fmt.Errorf("%s: %w", entry.Name, err))
		}
	}
	return nil
}

// chooseSheet returns the first visible sheet that reads as a trace, or else the
// one with the largest table, and how many columns its first rows fill.
func (b *workbook) chooseSheet() (name string, width int) {
	most := -1
	for _, sheet := range b.GetSheetList() {
		if visible, _ := b.GetSheetVisible(sheet); !visible {
			continue
		}
		text, err := b.openSheet(sheet, 0)
		if err != nil {
			continue // a chart has a sheet without rows
		}
		for err == nil && text.row < headerLines {
			err = text.writeRow()
		}
		text.close()
		head, size := text.pending.String(), 0
		if format := detectFormat(head); format != nil && (format.Name != "csv" || isCompleteNative(head)) {
			return sheet, text.width
		}
		if _, isTable := guessHeader(head); isTable {
			size = text.row * text.width
		}
		if size > most {
			name, width, most = sheet, text.width, size
		}
	}
	return name, width
}

func isCompleteNative(head string) bool {
	t := openTable(&input{content: strings.NewReader(head), head: head, report: &Report{}}, nativeHeader(head))
	new(nativeColumns).bind(t)
	return t.err == nil
}

// A sheetText reads a sheet as CSV.
type sheetText struct {
	book       *workbook
	values     *excelize.Rows
	kinds      *excelize.Rows // the same rows as they are shown; nil if every number is plain
	row, width int
	pending    bytes.Buffer
	writer     *csv.Writer
}

func (b *workbook) openSheet(name string, width int) (text *sheetText, err error) {
	text = &sheetText{book: b, width: width}
	text.writer = csv.NewWriter(&text.pending)
	if text.values, err = b.Rows(name); err == nil && b.hasKinds {
		text.kinds, err = b.Rows(name)
	}
	return text, err
}

func (s *sheetText) close() {
	_ = s.values.Close()
	if s.kinds != nil {
		_ = s.kinds.Close()
	}
}

func (s *sheetText) Read(p []byte) (int, error) {
	if s.pending.Len() == 0 {
		if err := s.writeRow(); err != nil {
			return 0, err
		}
	}
	return s.pending.Read(p)
}

var lineBreaks = strings.NewReplacer("\n", " ", "\r", " ")

func (s *sheetText) writeRow() error {
	if !s.values.Next() {
		if err := s.values.Error(); err != nil {
			return err
		}
		return io.EOF
	}
	cells, err := s.values.Columns(excelize.Options{RawCellValue: true})
	var kinds []string
	if err == nil && s.kinds != nil && s.kinds.Next() {
		kinds, err = s.kinds.Columns()
	}
	if err != nil {
		return err
	}
	for i, cell := range cells {
		if i < len(kinds) {
			cell = s.book.spell(cell, kinds[i])
		}
		cells[i] = lineBreaks.Replace(cell)
	}
	if s.row++; s.row <= headerLines {
		s.width = max(s.width, len(cells))
	}
	if len(cells) > 0 && len(cells) < s.width {
		cells = append(cells, make([]string, s.width-len(cells))...)
	}
	return s.writer.WriteAll([][]string{cells})
}
