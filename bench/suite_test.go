//go:build linux

package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// suite is an eval with noisy scores: whether a case passed, and further metrics from 1 to 5.
type suite struct {
	cases, metrics, topics int
	words                  int // of an answer, beyond the first few
	brokenEvery            int // every so many cases fail outright; 0 for none
}

var usualSuite = suite{cases: 50, metrics: 3, topics: 5, words: 50}

// outcome is one case of one run.
type outcome struct {
	id, topic, question, answer string
	passed                      bool
	scores                      []int
	milliseconds                int
}

var vocabulary = strings.Fields(`the parcel left our depot on Monday and a refund takes five working days; your café
	order 4711 is ready for pickup at counter B, but we cannot change its address after dispatch. 退款 sorry`)

// outcomes gives each case its own usual scores, from which a run strays now and then.
func (s suite) outcomes(seed int, each func(number int, o outcome)) {
	noise := rand.New(rand.NewPCG(uint64(seed), 2))
	own := rand.New(rand.NewPCG(0, 3))
	o := outcome{scores: make([]int, s.metrics-1)}
	for i := range s.cases {
		o.id, o.topic = fmt.Sprint("case-", i), fmt.Sprint("topic-", own.IntN(s.topics))
		o.question = fmt.Sprintf("Where is order %d?", i)
		words := make([]string, 3+s.words)
		for w := range words {
			words[w] = vocabulary[noise.IntN(len(vocabulary))]
		}
		o.answer, o.milliseconds = strings.Join(words, " "), 800+noise.IntN(400)
		isFlaky, isBroken := own.IntN(10) == 0, s.brokenEvery > 0 && i%s.brokenEvery == 0
		o.passed = !isBroken && (!isFlaky || noise.IntN(2) == 0)
		for m := range o.scores {
			o.scores[m] = 4 + own.IntN(2) - noise.IntN(8)/7
			if isBroken {
				o.scores[m] = 1
			}
		}
		each(i, o)
	}
}

// table is a way to save a suite.
type table struct {
	extension     string
	head          func(s suite) string
	row           func(w io.Writer, o outcome)
	between, tail string
}

func always(head string) func(suite) string { return func(suite) string { return head } }

var csvTable = table{
	extension: ".csv",
	head: func(s suite) string {
		names := strings.Fields("id topic question answer latency_ms passed")
		for m := range s.metrics - 1 {
			names = append(names, fmt.Sprint("quality_", m))
		}
		return strings.Join(names, ",") + "\n"
	},
	row: func(w io.Writer, o outcome) {
		fmt.Fprintf(w, `%s,%s,%s,"%s",%d,%t`, o.id, o.topic, o.question, o.answer, o.milliseconds, o.passed)
		for _, score := range o.scores {
			fmt.Fprint(w, ",", score)
		}
		fmt.Fprintln(w)
	},
}

func jsonRow(w io.Writer, o outcome) {
	fmt.Fprintf(w, `{"id": %q, "topic": %q, "question": %q, "answer": %q, "latency_ms": %d, "passed": %t`,
		o.id, o.topic, o.question, o.answer, o.milliseconds, o.passed)
	for m, score := range o.scores {
		fmt.Fprintf(w, `, "quality_%d": %d`, m, score)
	}
	fmt.Fprint(w, "}")
}

func junitRow(w io.Writer, o outcome) {
	fmt.Fprintf(w, `<testcase classname="%s" name="%s" time="1.2"><properties><property name="answer" value="%s"/>`,
		o.topic, o.id, o.answer)
	for m, score := range o.scores {
		fmt.Fprintf(w, `<property name="quality_%d" value="%d"/>`, m, score)
	}
	fmt.Fprint(w, "</properties>")
	if !o.passed {
		fmt.Fprint(w, `<failure message="wrong answer">assert answer == expected</failure>`)
	}
	fmt.Fprintln(w, "</testcase>")
}

var (
	jsonlTable = table{extension: ".jsonl", head: always(""), row: jsonRow, between: "\n"}
	jsonTable  = table{extension: ".json", head: always("["), row: jsonRow, between: ",\n", tail: "]"}
	junitTable = table{
		extension: ".xml", row: junitRow,
		head: always(`<testsuites><testsuite name="pytest">`), tail: "</testsuite></testsuites>",
	}
)

// storeTable writes a run. Its noise is seeded by its age.
func (p project) storeTable(name string, t table, s suite, hoursAgo int) {
	p.write(name, func(w io.Writer) {
		fmt.Fprint(w, t.head(s))
		s.outcomes(hoursAgo, func(number int, o outcome) {
			if number > 0 {
				fmt.Fprint(w, t.between)
			}
			t.row(w, o)
		})
		fmt.Fprint(w, t.tail)
	})
	when := time.Now().Add(-time.Duration(hoursAgo) * time.Hour)
	p.check(os.Chtimes(filepath.Join(p.root, name), when, when))
}

// storeAttempts writes runs of a suite outside the results folder, and returns their names.
func (p project) storeAttempts(folder string, s suite, runs, hoursAgo int) string {
	names := make([]string, runs)
	for i := range names {
		names[i] = fmt.Sprintf("out/%s/%d.csv", folder, i)
		p.storeTable(names[i], csvTable, s, hoursAgo+i)
	}
	return strings.Join(names, " ")
}
