package knowledge

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gocarina/gocsv"

	"github.com/agentops/agentops/internal/sheet"
)

const keyColumn = "doctor_check_id"

// checklistColumns are the columns that a workspace's checklist must have, in any order.
func checklistColumns() []string {
	return []string{
		"pillar", "area", "item_id", "title", "detection_source", "detection_signal",
		keyColumn, "status", "reference_url",
	}
}

// parseSheet reads a checklist, which may have comment lines and column names as people type them.
func parseSheet(content string) ([]Item, error) {
	content = withoutComments(strings.ToValidUTF8(content, "\uFFFD"))
	open := func() io.Reader { return strings.NewReader(content) }
	reader := sheet.NewReader(open, func(name string) bool { return columnName(name) != "" })
	if reader.Header == nil {
		return nil, nil
	}
	rows := readRows(reader)
	if err := reader.Err(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", ChecklistFile, reader.Line(), err)
	}
	var items []Item
	if err := gocsv.UnmarshalDecoder(rows, &items); err != nil {
		return nil, fmt.Errorf("%s: %w", ChecklistFile, err)
	}
	for i, item := range items {
		scheme, _, _ := strings.Cut(strings.ToLower(item.URL), "://")
		if scheme != "http" && scheme != "https" {
			items[i].URL = "" // "n/a" or "TBD" is no reason to stop a pipeline
		}
	}
	return items, nil
}

// withoutComments leaves an empty line for each, so that line numbers hold.
func withoutComments(content string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content), "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// columnName takes "Doctor Check Id" or "doctorCheckId" for doctor_check_id.
func columnName(typed string) string {
	words := strings.FieldsFunc(strings.ToLower(typed), func(r rune) bool { return r < 'a' || r > 'z' })
	letters := strings.Join(words, "")
	for _, column := range checklistColumns() {
		if strings.ReplaceAll(column, "_", "") == letters {
			return column
		}
	}
	return ""
}

// table is the required columns of the header and of the rows that name a check, as gocsv takes them.
type table [][]string

func (t table) GetCSVRows() ([][]string, error) { return t, nil }

func readRows(reader *sheet.Reader) table {
	columns := checklistColumns()
	var positions []int
	var missing []string
	for _, column := range columns {
		position := slices.IndexFunc(reader.Header, func(name string) bool { return columnName(name) == column })
		positions = append(positions, position)
		if position < 0 {
			missing = append(missing, column)
		}
	}
	if len(missing) > 0 {
		reader.Fail(fmt.Errorf("the header lacks %s; it needs the columns %s",
			strings.Join(missing, ", "), strings.Join(columns, ",")))
	}
	rows := table{columns}
	for cells := range reader.Rows() {
		row := make([]string, len(columns))
		for i, position := range positions {
			row[i] = cells[position]
		}
		isComment := strings.HasPrefix(cells[0], "#") // that a spreadsheet has put in quotes
		if id := row[slices.Index(columns, keyColumn)]; id != "" && columnName(id) != keyColumn && !isComment {
			rows = append(rows, row)
		}
	}
	return rows
}
