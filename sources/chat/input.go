// Package chat reads conversations, which several runners and Foundry store in the same shapes.
package chat

import (
	"bytes"

	"github.com/agentops/agentops/internal/jsonscan"
)

// Input is a string's text, or the user's turns of a conversation: the other turns differ from run to run.
// The result is valid until the scanner's next read.
func Input(s *jsonscan.Scanner) []byte {
	if s.Kind() == jsonscan.String {
		return s.Bytes()
	}
	return bytes.TrimSuffix(appendUserTurns(nil, s), []byte("\n"))
}

func appendUserTurns(text []byte, s *jsonscan.Scanner) []byte {
	switch s.Kind() {
	case jsonscan.Array:
		for range s.Elements() {
			text = appendUserTurns(text, s)
		}
	case jsonscan.Object:
		before, fromUser := len(text), true
		for name := range s.Members() {
			switch string(name) {
			case "role":
				fromUser = string(s.Bytes()) == "user"
			case "messages", "content", "text", "input":
				text = appendUserTurns(text, s)
			}
		}
		if !fromUser {
			text = text[:before]
		}
	default:
		if turn := s.Bytes(); len(turn) > 0 {
			text = append(append(text, turn...), '\n')
		}
	}
	return text
}
