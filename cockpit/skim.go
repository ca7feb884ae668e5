package cockpit

import "bytes"

// decodedChecks is how many lines of a history are all decoded. Decoding ten times as many would be half of the first
// page's time, and most lines only repeat the findings of the one before.
const decodedChecks = 1000

// skimmer tells, without decoding a line, that it names the same findings as an earlier one.
type skimmer struct {
	names, known []byte
}

// repeats reports whether a line looks whole, and names the findings of the line that was last remembered.
func (s *skimmer) repeats(line []byte) bool {
	if s.names = appendValues(s.names[:0], line, `fingerprint":`); len(s.names) == 0 {
		s.names = appendValues(s.names, line, `"id":`) // all that the Python tool's lines have
	}
	return s.known != nil && bytes.Equal(s.names, s.known) && looksWhole(line)
}

// remember keeps the names of the line that repeats saw last.
func (s *skimmer) remember() { s.known = append([]byte{}, s.names...) }

func (s *skimmer) forget() { s.known = nil }

func looksWhole(line []byte) bool {
	return line[0] == '{' && line[len(line)-1] == '}' && bytes.Contains(line, []byte(`"timestamp"`)) &&
		bytes.Count(line, []byte("{")) == bytes.Count(line, []byte("}"))
}

// appendValues appends what follows each use of a key, up to the next comma.
func appendValues(into, line []byte, key string) []byte {
	for {
		_, rest, found := bytes.Cut(line, []byte(key))
		if !found {
			return into
		}
		var value []byte
		value, line, _ = bytes.Cut(rest, []byte(","))
		into = append(into, value...)
	}
}
