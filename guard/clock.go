package guard

import "time"

// Clock is the time that guard goes by. Only the timeout of a call, and the wait for the log's lock, are real time.
type Clock interface {
	Now() time.Time
	Sleep(time.Duration)
}

// SystemClock is the Clock of the host.
type SystemClock struct{}

// Now is time.Now.
func (SystemClock) Now() time.Time { return time.Now() }

// Sleep is time.Sleep.
func (SystemClock) Sleep(d time.Duration) { time.Sleep(d) }

// after is a time from now, as receipts and statements store it.
func (g Guard) after(d time.Duration) time.Time {
	return g.Clock.Now().Add(d).UTC().Truncate(time.Millisecond)
}
