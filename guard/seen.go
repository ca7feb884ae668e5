package guard

import (
	"encoding/hex"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/agentops/agentops/guard/document"
)

// seenFolder keeps the latest states by hash, so that guard can say what has moved since an agent looked. It serves
// explanations and decides nothing, so a failure to keep or find a state is no error.
const seenFolder = "control/seen"

func seenFile(hash string) string {
	sum, _ := document.ParseHash(hash)
	return path.Join(seenFolder, hex.EncodeToString(sum[:])+".json")
}

// seen returns the state that has a hash, or the missing value.
func (r *Records) seen(hash string) document.Value {
	data, err := fs.ReadFile(r.FS, seenFile(hash))
	if err != nil || document.HashBytes(data) != hash {
		return document.Value{}
	}
	state, _ := document.Parse(data)
	return state
}

func (s *session) keepSeen(state document.Value) {
	folder := filepath.Join(s.Dir, seenFolder)
	file := filepath.Join(s.Dir, seenFile(document.Hash(state)))
	if now := s.Clock.Now(); os.Chtimes(file, now, now) == nil {
		return
	}
	_ = os.MkdirAll(folder, 0o755)
	_ = os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o644)
	forgetOldest(folder)
	_ = os.WriteFile(file, document.Canonical(state), 0o600)
}

func forgetOldest(folder string) {
	const most = 64
	entries, _ := os.ReadDir(folder)
	var states []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && path.Ext(entry.Name()) == ".json" {
			states = append(states, info)
		}
	}
	slices.SortFunc(states, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, state := range states[min(len(states), most-1):] {
		os.Remove(filepath.Join(folder, state.Name()))
	}
}
