package formats

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
)

// inspectSample is what must be known of a whole sample before its time, usage and error can be assigned.
type inspectSample struct {
	id    []byte
	epoch int

	total, working float64 // seconds; the first includes waiting for rate limits and for other samples
	scoringAt      float64 // the working time at which the scorers began
	scoringBegan   bool

	usage, graderUsage, scoringUsage inspectUsage // the last two are two views of the evaluator's share
	models, calls, cachedCalls       int

	failed, scorerRaised bool
	markedWrong          bool // by the scorer that is being read
	message              string
}

type inspectUsage struct{ tokens, cost float64 }

func (u *inspectUsage) add(other inspectUsage) {
	u.tokens += other.tokens
	u.cost += other.cost
}

func (r *inspectReader) readSample(into *row) {
	sample := &r.sample
	*sample = inspectSample{id: sample.id[:0], epoch: 1, total: math.NaN(), working: math.NaN(), scoringAt: math.NaN()}
	r.transcript.Reset(into.detail != nil)
	for name := range r.Members() {
		switch string(name) {
		case "id":
			sample.id = append(sample.id, r.Bytes()...)
		case "epoch":
			sample.epoch = readCount(r.Scanner, 1)
		case "input":
			r.readInput(into)
		case "target":
			r.readExpected(into)
		case "metadata":
			into.Tags = r.texts.appendTags(into.Tags, r.Scanner)
		case "total_time":
			sample.total = r.Float()
		case "working_time":
			sample.working = r.Float()
		case "model_usage":
			r.readModelUsage()
		case "role_usage":
			for range r.Member("grader") {
				sample.graderUsage = r.readUsage()
			}
		case "scores":
			for scorer := range r.Members() {
				r.readScorer(into, r.texts.get(scorer))
			}
		default:
			r.readCourse(into, name)
		}
	}
	r.identify(into)
	separated := r.members == nil || r.readWholeSample(into)
	r.transcript.Fill(&into.Row, into.detail)
	r.assignError(into)
	if separated || !r.modelGraded {
		sample.assignUsage(into)
	}
}

// readCourse reads the members that tell how a sample went. A zip's summaries lack them, or have less.
func (r *inspectReader) readCourse(into *row, name []byte) {
	switch string(name) {
	case "messages":
		r.transcript.ReadMessages(r.Scanner)
	case "output":
		if into.detail != nil {
			r.readOutput()
		}
	case "events":
		for range r.Elements() {
			r.readEvent()
		}
	case "error":
		r.readSampleError()
	}
}

// readOutput takes the answer, which a solver may have set to something else than the last message.
func (r *inspectReader) readOutput() {
	var output chat.Transcript
	output.Reset(true)
	for name := range r.Members() {
		switch string(name) {
		case "choices":
			output.ReadMessages(r.Scanner)
		case "completion":
			output.Answer = cmp.Or(r.Text(), output.Answer)
		}
	}
	r.transcript.Answer = cmp.Or(output.Answer, r.transcript.Answer)
}

func (r *inspectReader) identify(into *row) {
	into.setID(r.sample.id)
	into.Index = asCount(jsonscan.ParseFloat(r.sample.id), into.Index)
	id := into.ID
	if earlier, seen := r.idOf[into.Input]; seen && earlier != id {
		id = 0
	}
	r.idOf[into.Input] = id
}

// isSmallZip says whether it is quick to open all the samples. They may be a thousand times their summaries.
func isSmallZip(members map[string]*zip.File) bool {
	const limit = 64 << 20
	var size uint64
	for _, member := range members {
		size += member.UncompressedSize64
	}
	return size <= limit
}

// readWholeSample opens a sample's own member if its summary leaves a question open, and reports whether it did.
func (r *inspectReader) readWholeSample(into *row) bool {
	mayHaveEvaluator := r.modelGraded || r.sample.models > 1
	needed := into.detail != nil || r.sample.failed || mayHaveEvaluator && r.smallZip
	if !needed {
		return false
	}
	member := r.members[fmt.Sprintf("samples/%s_epoch_%d.json", r.sample.id, r.sample.epoch)]
	if member == nil {
		return false
	}
	whole := func(scan func(*jsonscan.Scanner) error) error { return scanMember(member, scan) }
	r.continueIn(whole, func() {
		for name := range r.Members() {
			switch {
			case into.detail != nil && string(name) == "scores": // the summary cuts their text
				into.detail.Reasons = nil
				for scorer := range r.Members() {
					r.readScorer(into, string(scorer))
				}
			case into.detail != nil || string(name) != "messages": // only some rows would get their tools
				r.readCourse(into, name)
			}
		}
	})
	return true
}

func (r *inspectReader) readEvent() {
	sample := &r.sample
	var kind, spanName, spanType string
	var usage inspectUsage
	at, cached := math.NaN(), false
	for name := range r.Members() {
		switch string(name) {
		case "event":
			kind = r.readName()
		case "name":
			spanName = r.readName()
		case "type":
			spanType = r.readName()
		case "working_start":
			at = r.Float()
		case "cache":
			cached = string(r.Bytes()) == "read"
		case "output":
			if sample.scoringBegan {
				for range r.Member("usage") {
					usage = r.readUsage()
				}
			}
		}
	}
	switch {
	case sample.scoringBegan:
		if kind == "model" && !cached {
			sample.scoringUsage.add(usage)
		}
	case kind == "span_begin" && spanName == "scorers", kind == "step" && spanType == "scorer":
		sample.scoringBegan, sample.scoringAt = true, at
	case kind == "model":
		sample.calls++
		if cached {
			sample.cachedCalls++
		}
	}
}

func (r *inspectReader) readModelUsage() {
	for model := range r.Members() {
		isGrader := string(model) == r.evaluatorModel && r.evaluatorModel != r.task.Model
		usage := r.readUsage()
		r.sample.models++
		r.sample.usage.add(usage)
		if isGrader {
			r.sample.graderUsage = usage
		}
	}
}

func (r *inspectReader) readUsage() (usage inspectUsage) {
	for name := range r.Members() {
		switch string(name) {
		case "total_tokens":
			usage.tokens = zeroIfNaN(r.Float())
		case "total_cost":
			usage.cost = zeroIfNaN(r.Float())
		}
	}
	return usage
}

// assignUsage gives a row the agent's own time and usage.
func (s *inspectSample) assignUsage(into *row) {
	into.Cached = s.calls > 0 && s.cachedCalls == s.calls
	if into.Cached {
		return
	}
	into.Latency = s.total
	if s.working >= 0 {
		into.Latency = s.working
	}
	if s.scoringAt > 0 && s.scoringAt < into.Latency {
		into.Latency = s.scoringAt
	}
	tokens := s.usage.tokens - max(s.graderUsage.tokens, s.scoringUsage.tokens)
	if tokens > 0 && !into.Errored {
		into.Tokens = tokens
		into.Cost = max(s.usage.cost-max(s.graderUsage.cost, s.scoringUsage.cost), 0)
	}
}

// readSampleError reads an object or, in a summary, its message.
func (r *inspectReader) readSampleError() {
	sample := &r.sample
	if r.Kind() != jsonscan.Object {
		sample.message = chat.Text(r.Scanner)
		sample.failed = sample.message != "" && sample.message != "false"
		return
	}
	sample.failed = true
	for name := range r.Members() {
		switch string(name) {
		case "message":
			sample.message = r.Text()
		case "traceback":
			sample.scorerRaised = containsAny(r.Bytes(), []string{"await scorer(", "inspect_ai/scorer/"})
		}
	}
}

// assignError tells a solver's error from a scorer's. Scorers start only after a success, unless told otherwise.
func (r *inspectReader) assignError(into *row) {
	sample := &r.sample
	reachedScorers := (sample.scoringBegan || len(into.Scores) > 0) && !r.task.Config.ScoreOnError
	switch {
	case !sample.failed:
	case sample.scorerRaised || reachedScorers:
		into.Ungraded = true
		into.addReason(evals.Reason{Text: sample.message})
	default:
		into.setAgentError(sample.message)
	}
}

// readScorer reads one scorer's result. Its column is "/scorer", or "/scorer/key" for each key of an object.
func (r *inspectReader) readScorer(into *row, scorer string) {
	first := len(into.Scores)
	reason, noGrade := evals.Reason{Metric: scorer}, false
	for name := range r.Members() {
		switch string(name) {
		case "value":
			r.key = append(append(r.key[:0], '/'), scorer...)
			if r.Kind() == jsonscan.Null { // NaN, as standard JSON has it
				into.Scores = append(into.Scores, evals.Score{Metric: r.Metric(r.key), Errored: true})
			} else {
				r.readValue(into)
			}
		case "explanation":
			explanation := r.Bytes()
			noGrade = bytes.HasPrefix(explanation, []byte("Grade not found in model output")) // once scored as wrong
			if into.detail != nil {
				reason.Text = string(explanation)
			}
		case "answer":
			r.transcript.Answer = cmp.Or(r.transcript.Answer, r.readDetail(into))
		}
	}
	for i := range into.Scores[first:] {
		score := &into.Scores[first+i]
		score.Errored = score.Errored || noGrade
	}
	reason.Failed = r.sample.markedWrong && !noGrade
	r.sample.markedWrong = false
	into.addReason(reason)
}

func (r *inspectReader) readValue(into *row) {
	switch r.Kind() {
	case jsonscan.Object:
		parent := len(r.key)
		for name := range r.Members() {
			r.key = append(append(r.key[:parent], '/'), name...)
			r.readValue(into)
		}
	case jsonscan.String:
		into.Scores = append(into.Scores, r.gradeOf(r.readName()))
	default:
		into.Scores = append(into.Scores, r.readScore(r.Metric(r.key)))
	}
}

func (r *inspectReader) gradeOf(word string) evals.Score {
	score := evals.Score{Metric: r.Metric(r.key)}
	switch {
	case word == "C" || strings.EqualFold(word, "yes"):
		score.Value = 1
	case word == "P":
		score.Value = 0.5
	case word == "I" || word == "N":
		r.sample.markedWrong = true
	case word == jsonscan.NaN:
		score.Errored = true
	case !strings.EqualFold(word, "no"):
		value := wordValue(word)
		if math.IsNaN(value) {
			r.hasLabels[score.Metric.Name] = true
		}
		score.Value = zeroIfNaN(value) // as Inspect itself counts it
	}
	return score
}

// inspectInput cuts an input where a zip's summaries do, so that both kinds of log pair.
func inspectInput(s *jsonscan.Scanner) []byte {
	const summaryLength = 5120
	text := chat.Input(s)
	return text[:min(len(text), summaryLength)]
}
