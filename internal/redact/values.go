package redact

import (
	"strings"
	"unicode"
)

// notSecrets say that there is no value, name its type, or begin the advice after "To reset your password:".
const notSecrets = " " + Mask + " null none nil true false unknown required optional missing invalid str string" +
	" a an and at be check choose click contact create do don enter first follow for from go here how i if in is it" +
	" just keep log make must navigate never no not on once open or please see select sign simply step tap that the" +
	" then there this to try type use visit we when yes you your "

// isPlaceholder spares references such as ${{ secrets.KEY }}, which advice has to show, the version in an agent's name
// such as reset-password:3, the mark that opens a list or a block, and common words.
func isPlaceholder(s string) bool {
	isReference := strings.HasPrefix(s, "${") || strings.HasPrefix(s, "$(") || strings.HasPrefix(s, "{{")
	isNumberOrMark := len(s) <= 3 && !strings.ContainsFunc(s, unicode.IsLetter)
	isCommonWord := !strings.Contains(s, " ") && strings.Contains(notSecrets, " "+strings.ToLower(s)+" ")
	return isReference || isNumberOrMark || isCommonWord
}

func looksRandom(s string) bool {
	mixedCase := len(s) >= 16 && s[1:] != strings.ToLower(s[1:]) && s != strings.ToUpper(s)
	return len(s) >= 8 && !strings.Contains(s, " ") && (strings.ContainsFunc(s, isDigit) || mixedCase)
}

// mixesLettersAndDigits is true of "hunter2", and not of "8-character" or "12".
func mixesLettersAndDigits(s string) bool {
	return len(s) >= 6 && strings.ContainsFunc(s, isDigit) && strings.ContainsFunc(s, isLetter) &&
		!strings.Contains(strings.TrimLeftFunc(s, isDigit), "-char")
}

func isNoWord(s string) bool {
	return strings.ContainsFunc(strings.TrimRight(s, ".,:"), func(r rune) bool { return !unicode.IsLetter(r) })
}

// isAddress is true of a URL, a socket, a host with a port, and a variable of nginx's that holds one of them.
func isAddress(s string) bool {
	_, port, _ := strings.Cut(s, ":")
	hasPort := port != "" && strings.TrimFunc(port, isDigit) == ""
	isVariable := strings.TrimRight(s, "abcdefghijklmnopqrstuvwxyz_") == "$"
	return isURL(s) || strings.HasPrefix(s, "unix:") || hasPort || isVariable
}

// holdsKey reports whether s has a long unbroken mix of letters and digits, as no word or name does.
func holdsKey(s string) bool {
	length, letters, digits := 0, false, false
	for _, r := range s {
		if !isLetter(r) && !isDigit(r) && r != '+' {
			length, letters, digits = 0, false, false
			continue
		}
		length, letters, digits = length+1, letters || isLetter(r), digits || isDigit(r)
		if length >= 16 && letters && digits {
			return true
		}
	}
	return false
}

// Keys are ASCII, and these are much faster than unicode's.
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
