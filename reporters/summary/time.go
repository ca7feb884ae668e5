package summary

import "time"

// Seconds is a duration to a tenth of a millisecond.
func Seconds(d time.Duration) float64 { return float64(d/(100*time.Microsecond)) / 1e4 }

// Stamp is a time in JSON. It ends in +00:00, since Python before 3.11 cannot read a Z.
type Stamp struct{ time.Time }

// MarshalJSON writes the time in UTC.
func (s Stamp) MarshalJSON() ([]byte, error) {
	return s.UTC().AppendFormat(nil, `"2006-01-02T15:04:05.000000-07:00"`), nil
}

// Clock is a time for people.
func Clock(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

// Day is a date for people.
func Day(t time.Time) string { return t.Format(time.DateOnly) }
