package sheet

import (
	"encoding/csv"
	"io"
	"strings"
)

const (
	separators     = ",;\t|"
	mostTitleLines = 50
)

// header is the line that names a sheet's columns.
type header struct {
	line      int // from 1; 0 if the sheet is blank
	names     []string
	separator rune
}

// findHeader returns the first line that has the most of the expected names. If none has two, it goes by shape.
func findHeader(start string, isExpected func(name string) bool) header {
	var best header
	most := 1
	candidates := headerCandidates(start)
	for _, candidate := range candidates {
		if len(candidate.names) <= most {
			continue
		}
		if expected := countFunc(candidate.names, isExpected); expected > most {
			best, most = candidate, expected
		}
	}
	if best.line > 0 || len(candidates) == 0 {
		return best
	}
	separator, width := usualShape(start)
	for _, candidate := range candidates {
		isTitle := countFunc(candidate.names, func(name string) bool { return name != "" }) < 2
		if candidate.separator == separator && len(candidate.names) == width && !isTitle {
			return candidate
		}
	}
	return candidates[0]
}

// headerCandidates splits each of the first lines at each separator. A line is taken alone, since a title may have a
// stray quote.
func headerCandidates(start string) (candidates []header) {
	number, filled := 0, 0
	for line := range strings.Lines(start) {
		number++
		if strings.Trim(line, separators+" \r\n") == "" {
			continue
		}
		for i, separator := range separators {
			if i > 0 && !strings.ContainsRune(line, separator) { // the first stands for a sheet of one column
				continue
			}
			names, _ := newCSV(strings.NewReader(line), separator, true).Read()
			for i, name := range names {
				names[i] = strings.TrimSpace(name)
			}
			candidates = append(candidates, header{number, names, separator})
		}
		filled++
		if filled == mostTitleLines {
			break
		}
	}
	return candidates
}

// usualShape finds the separator that gives the most rows of one width, and that width.
func usualShape(start string) (separator rune, width int) {
	most := 0
	for _, candidate := range separators {
		rowsOfWidth := map[int]int{}
		reader := newCSV(strings.NewReader(start), candidate, true)
		for cells, err := reader.Read(); err == nil; cells, err = reader.Read() {
			rowsOfWidth[len(cells)]++
			rows := rowsOfWidth[len(cells)]
			if len(cells) > 1 && (rows > most || rows == most && len(cells) > width) {
				separator, width, most = candidate, len(cells), rows
			}
		}
	}
	return separator, width
}

func newCSV(text io.Reader, separator rune, lazyQuotes bool) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	reader.LazyQuotes = lazyQuotes
	reader.ReuseRecord = true
	return reader
}

func countFunc(names []string, test func(string) bool) (count int) {
	for _, name := range names {
		if test(name) {
			count++
		}
	}
	return count
}
