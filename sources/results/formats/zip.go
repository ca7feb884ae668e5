package formats

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/agentops/agentops/internal/jsonscan"
)

func (f *fileReader) readZip(content *io.SectionReader, d *document) error {
	members, err := zipMembers(content)
	if err != nil {
		return err
	}
	for _, found := range allFormats() {
		if found.inZip == nil {
			continue
		}
		main, rows := found.inZip(members)
		if main == nil {
			continue
		}
		f.Format, d.members = found, members
		if rows != nil {
			d.rowsApart = func(scan func(*jsonscan.Scanner) error) error { return scanMember(rows, scan) }
		}
		return scanMember(main, func(s *jsonscan.Scanner) error {
			d.Scanner = s
			return f.readRuns(d)
		})
	}
	return ErrNotRun
}

// zipMembers keeps the later of two members with one name, as Inspect does.
func zipMembers(content *io.SectionReader) (map[string]*zip.File, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("the zip is cut short or damaged")
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	members, expanded := map[string]*zip.File{}, uint64(0)
	for _, member := range archive.File {
		// The zip package refuses a member that outgrows the size that it declares.
		expanded += min(member.UncompressedSize64, MaxFile+1)
		if expanded > MaxFile {
			return nil, fmt.Errorf("the zip expands past the limit of %d GiB", MaxFile>>30)
		}
		members[member.Name] = member
	}
	return members, nil
}

func scanMember(member *zip.File, scan func(*jsonscan.Scanner) error) error {
	text, err := member.Open()
	if err != nil {
		return err
	}
	defer text.Close()
	return scan(jsonscan.New(text))
}
