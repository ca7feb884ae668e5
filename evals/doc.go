// Package evals is the model of eval results, and the statistics that compare them. It opens no file.
//
// A case is one input of a suite, and a row is one draw of a case. A run has the rows of one or more attempts, and a
// series has the runs of one agent on one suite.
package evals
