// Package bench times the built binary as a whole process, on generated inputs of two sizes that are ten times apart.
//
//	go test -run '^$' -bench . -benchtime 3x ./bench
package bench
