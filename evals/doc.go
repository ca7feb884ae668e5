// Package evals is the model of eval results, and the statistics that compare them. It opens no file.
//
// A case is one input of a suite, and a row is one draw of a case. A run has the rows of one or more attempts, and a
// series has the runs of one agent on one suite.
//
// Build is the way in. It groups runs into series, and sets each newest run beside its baselines as a trial. A trial
// has a contrast for each metric and baseline, which pairs the cases' draws and measures the change. Package noise
// says how certain that is, and the rules' Policy how bad. The result is the series' Assessment.
package evals
