package noise

import "math"

const (
	// A sweep says nothing that the other tests do not once more cases than these moved.
	mostStrays = 3
	mostSwept  = 24
)

// sweep counts the cases that broke outright, and the strays that moved in any other way.
//
// Dealing scores takes for granted that those cases moved at all, which wastes evidence where nearly all are steady:
// seven of seven cases breaking is rarer than seven heads in a row, since even a coin repeats itself half the time.
type sweep struct {
	broken, strays int
	before, after  int // the fewest draws of a broken case
}

func (s *sweep) add(before, after int, broke bool) {
	if !broke {
		s.strays++
		return
	}
	if s.broken == 0 {
		s.before, s.after = before, after
	}
	s.broken++
	s.before, s.after = min(s.before, before), min(s.after, after)
}

// chance is that of so many breaks with so few strays in the unluckiest suite: any number of its cases flaky, at any
// one rate. Each stray that is excused is one more way to get there, and is charged for. If the cases
// are wiped out, so that none has a new score above the lowest of all, the flaky ones must all have failed too.
func (s *sweep) chance(cases int, wipedOut bool) float64 {
	if s.broken == 0 || s.broken > mostSwept || s.strays > mostStrays {
		return 1
	}
	const rates = 24
	var worst float64
	for i := 1; i < rates; i++ {
		pass := float64(i) / rates
		draws := float64(s.before + s.after)
		breaks := math.Pow(pass, float64(s.before)) * math.Pow(1-pass, float64(s.after))
		staysGood, stays := math.Pow(pass, draws), math.Pow(1-pass, draws)
		strays := 1 - breaks - staysGood - stays
		if !wipedOut {
			stays += staysGood
		}
		worst = max(worst, s.worstAt(cases, breaks, stays, strays))
	}
	return min(1, worst*float64(1+s.strays))
}

// worstAt adds flaky cases one by one, until more of them make the sweep less likely.
func (s *sweep) worstAt(cases int, breaks, stays, strays float64) (worst float64) {
	// chances[j][k] is that of j strays and k breaks, where the last k stands for that many or more.
	var chances [mostStrays + 1][mostSwept + 1]float64
	chances[0][0] = 1
	for range cases {
		var swept float64
		for j := s.strays; j >= 0; j-- {
			chances[j][s.broken] *= stays + breaks
			for k := s.broken; k >= 0; k-- {
				if k < s.broken {
					chances[j][k] *= stays
				}
				if k > 0 {
					chances[j][k] += chances[j][k-1] * breaks
				}
				if j > 0 {
					chances[j][k] += chances[j-1][k] * strays
				}
			}
			swept += chances[j][s.broken]
		}
		if swept < worst {
			break
		}
		worst = swept
	}
	return worst
}
