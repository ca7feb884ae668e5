package columns

import (
	"slices"
	"strings"
	"sync"
)

// usualNames lists each role's names, best first.
var usualNames = sync.OnceValue(func() []setting {
	return []setting{
		{Input, strings.Fields(`user_input question query input user_query user_question user_message user_prompt
			input_text question_text query_text prompt instruction problem problem_statement utterance request inputs
			task_description scenario task`)},
		{ID, strings.Fields(`case_id test_id test_case_id task_id question_id instance_id sample_id example_id doc_id
			query_id eval_id item_id problem_id scenario_id qid id test_name case_name task_name
			test_case case test name`)},
		{Answer, strings.Fields(`response actual_output actual_answer actual_response generated_answer model_answer
			model_response model_output agent_response agent_answer agent_output llm_response llm_answer llm_output
			rag_answer bot_response final_answer predicted_answer generated_response output outputs output_text
			response_text answer_text actual prediction predictions predicted pred completion generation reply
			filtered_resps resps y_pred answer`)},
		{Expected, strings.Fields(`expected expected_answer expected_output expected_response reference reference_answer
			ground_truth ground_truths ground_truth_answer correct_answer true_answer gold gold_answer golden_answer
			ideal ideal_answer target targets solution gt y_true`)},
		{Error, strings.Fields("error error_message error_msg exception err agent_error errors")},
		{EvaluatorError, strings.Fields("judge_error eval_error evaluation_error evaluator_error grader_error")},
		{Tokens, strings.Fields(`total_tokens tokens tokens_total token_count tokens_used num_tokens n_tokens
			token_usage`)},
		{Cost, strings.Fields(`total_cost total_cost_usd cost cost_usd cost_eur agent_cost estimated_cost
			estimated_cost_usd usd`)},
		{Trial, strings.Fields(`trial trial_id trial_index attempt epoch repeat repetition rep run run_index run_number
			iteration round seed`)},
		{ToolCalls, strings.Fields(`tool_calls tools_called tools_used actual_tool_calls actual_tools called_tools
			function_calls tool_names predicted_trajectory tools`)},
		{Messages, strings.Fields("messages conversation trajectory traj transcript chat_history chat")},
		{Model, strings.Fields("model model_name model_id llm")},
		{Tag, strings.Fields(`category subcategory topic tag tags type difficulty level group split subject domain
			language lang priority tier suite section label intent persona complexity dataset question_type query_type
			task_type test_type`)},
	}
})

// scoreGroups are the names of objects whose members are scores.
func scoreGroups() []string {
	return strings.Fields(`scores score metrics evaluation evaluations eval evals eval_results grades grading grade
		judge checks assertions result results feedback ratings`)
}

// caseGroups are the names of objects that describe the case, whatever the agent did with it.
func caseGroups() []string {
	return strings.Fields("doc inputs vars item example sample test_case case task metadata meta labels tags")
}

// roleOf takes a name in snake case, with a dot for each level of nesting.
func roleOf(name string) (role Role, rank int) {
	const nested = 100 // ranks below any name at the top
	levels := strings.Split(name, ".")
	first, last := levels[0], levels[len(levels)-1]
	role, rank = plainRoleOf(last)
	if len(levels) == 1 {
		return role, rank
	}
	if rank != PartOfTokens {
		rank += nested
	}
	switch {
	case slices.Contains(caseGroups(), first):
		return roleInCase(role), rank
	case role == Reason, isUsage(role) && !mentionsEvaluator(name):
		return role, rank
	case last == "total" && has("tokens token_usage usage", first):
		return Tokens, rank
	case role == Error:
		return EvaluatorError, rank
	case role == ScoreOrTag && (slices.Contains(scoreGroups(), first) || isScoreMember(levels)):
		return Score, rank
	}
	return Ignored, rank
}

// roleInCase is for a member of an object that describes the case. An answer there is the right one.
func roleInCase(role Role) Role {
	switch role {
	case Answer:
		return Expected
	case ScoreOrTag:
		return Tag
	case Input, ID, Expected, Tag, Latency, Tokens, Cost, Model:
		return role
	}
	return Ignored
}

// isScoreMember knows "faithfulness.score", and MLflow's "faithfulness/v1/score".
func isScoreMember(levels []string) bool {
	last := levels[len(levels)-1]
	isVersioned := len(levels) == 3 && len(levels[1]) == 2 && levels[1][0] == 'v'
	words := []string{"score", "value", "pass", "passed", "correct", "success"}
	return (len(levels) == 2 || isVersioned) && slices.Contains(words, last)
}

func isUsage(role Role) bool { return role == Latency || role == Tokens || role == Cost }

func plainRoleOf(name string) (role Role, rank int) {
	for _, usual := range usualNames() {
		if rank := slices.Index(usual.names, name); rank >= 0 {
			return usual.role, rank
		}
	}
	words := strings.Split(name, "_")
	const afterUsual = 50
	switch last := words[len(words)-1]; {
	case has(reasonWords, last):
		return reasonOrIgnored(name), 0
	case describesCase(words):
		return Tag, 0
	case has("cached cache_hit from_cache is_cached", name):
		return Ignored, 0
	case namesACheck(words):
		return ScoreOrTag, 0
	case has("answer response output prediction", last) && has(answerWords, words[0]):
		return Answer, afterUsual
	case isLatency(words) && !mentionsEvaluator(name):
		return Latency, len(words)
	case last == "tokens" && has("prompt input completion output", words[0]) && len(words) == 2:
		return Tokens, PartOfTokens
	case isBookkeeping(words), isLatency(words):
		return Ignored, 0
	}
	return ScoreOrTag, 0
}

const (
	reasonWords = `reason reasons reasoning explanation rationale justification feedback comment comments critique
		notes remarks`
	answerWords   = "extracted parsed assistant system ai bot chatbot model llm agent rag generated predicted actual"
	expectedWords = "expected gold golden true reference target"
)

// describesCase knows the flags that say what a case calls for, which are the same whatever the agent does.
func describesCase(words []string) bool {
	name := strings.TrimPrefix(strings.Join(words, "_"), "is_")
	isDemand := len(words) > 1 && has("should requires expect expects", words[0]) && !isCheckWord(words[len(words)-1])
	return isDemand || has("answerable unanswerable impossible adversarial in_scope out_of_scope multi_hop", name)
}

// namesACheck knows scores that would otherwise pass for bookkeeping, such as "gold_recall" and "within_budget".
func namesACheck(words []string) bool {
	first, last := words[0], words[len(words)-1]
	return len(words) > 1 && !has("max num n", first) &&
		(isCheckWord(last) || has("meets within under passed reciprocal has is valid on", first))
}

func isCheckWord(word string) bool {
	return has(`correct match matched matches ok hit found called met valid present accuracy precision recall f1
		coverage overlap similarity rate`, word)
}

// PartOfTokens is the rank of a count that is added to its fellows, where a row has no total.
const PartOfTokens = 1000

func reasonOrIgnored(name string) Role {
	if has("finish_reason stop_reason", name) {
		return Ignored
	}
	return Reason
}

func mentionsEvaluator(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, isBreak), func(word string) bool {
		return has("judge eval evaluation evaluator grader grading scorer scoring", word)
	})
}

func isBreak(r rune) bool { return r == '_' || r == '.' }

// isLatency knows the time of a whole answer, and not that of one of its steps.
func isLatency(words []string) bool {
	kept := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return has("total agent e2e in avg", word) || unitOf(word) > 0
	})
	name := strings.Join(kept, "_")
	return has(`latency duration elapsed elapsed_time response_time execution_time time_taken runtime run_time wall_time
		inference_time generation_time processing_time`, name) ||
		has("time", name) && len(words) > 1 || len(kept) == 0 && unitOf(words[len(words)-1]) > 0
}

// isBookkeeping knows the numbers that are no scores: ids, indexes, times, lengths, counts and settings.
func isBookkeeping(words []string) bool {
	first, last := words[0], words[len(words)-1]
	return first == "" || unitOf(last) > 0 || has(expectedWords, first) ||
		has("unnamed num n number max predicted pred retrieved len chunk", first) ||
		has(`id ids uuid guid hash key idx index row no nr num number line position rank time timestamp ts date
			datetime at year latency duration ttft length len size count chars characters words tokens steps turns calls
			iterations retries attempts cost usd price temperature threshold weight version port code limit budget
			token secret password seed page turn step fold batch shard worker bytes chunks docs rows`, last) ||
		has("k top_k top_n top_p i", strings.Join(words, "_"))
}

// IsLabel reports whether the name or the settings make a column a tag, however many values it has.
func (c Column) IsLabel() bool {
	role, _ := plainRoleOf(c.lastLevel())
	return c.Role == Tag && (c.IsSet || role == Tag)
}

// NamesAScore reports whether the name alone says that a column is a score, whatever some of its cells hold.
func (c Column) NamesAScore() bool {
	last := c.words[strings.LastIndexAny(c.words, "_.")+1:]
	return c.Role == Score || has("score rating grade verdict judgement judgment pass passed correct correctness", last)
}

// IsStatus reports whether a column says how a case ended, so that "error" there is the agent's.
func (c Column) IsStatus() bool { return has("status state outcome run_status", c.words) }

// IsBehaviour knows what an agent did that may be right or wrong. A refusal is good or bad by the case, and a model's
// confidence is no measure of its answer.
func (c Column) IsBehaviour() bool {
	name := strings.TrimPrefix(strings.TrimPrefix(c.words, "is_"), "was_")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "_score"), "_flag")
	return has(`refused refusal abstained blocked flagged escalated fallback used_fallback confidence entropy logprob
		distance top top1`, name)
}

// MayBeID knows a name such as "event_id", unless it is of something that each run makes anew.
func (c Column) MayBeID() bool {
	owner, isID := strings.CutSuffix(c.words, "_id")
	return isID && !has("run trace span session request response thread job", owner)
}

// SecondsPerUnit is the unit that a latency's name gives, or 0 if it gives none.
func SecondsPerUnit(name string) float64 {
	words := strings.FieldsFunc(wordsOf(name), isBreak)
	if len(words) == 0 {
		return 0
	}
	return unitOf(words[len(words)-1])
}

func unitOf(word string) float64 {
	switch word {
	case "ms", "msec", "millis", "milliseconds":
		return 0.001
	case "s", "sec", "secs", "seconds":
		return 1
	case "mins", "minutes":
		return 60
	}
	return 0
}

// has reports whether a word is in a list that is parted by spaces. Most words are not even part of it.
func has(list, word string) bool {
	return strings.Contains(list, word) && slices.Contains(strings.Fields(list), word)
}
