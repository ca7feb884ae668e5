package scenarios

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

type object = map[string]any

// target is the system that guard protects, with its ticket system and its pager.
type target struct {
	mutex    sync.Mutex
	state    object
	volatile object // added to each read, and no part of the state
	ticket   object
	writes   []*http.Request
	bodies   string // of all writes
	reads    int
	pages    []string
	dryRuns  int

	// onWrite stands in for write number n, which it may carry out by calling land, and returns the HTTP status.
	onWrite func(n int, land func()) int
	// onRead comes before each read, and returns its HTTP status. It is told the number of writes so far.
	onRead func(writes int) int
}

func encode(v any) []byte {
	data, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return data
}

// reply may find that guard has been killed.
func reply(w http.ResponseWriter, v any) { _, _ = w.Write(encode(v)) }

func hash(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

func (t *target) locked(act func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	act()
}

func (t *target) set(key string, value any) { t.locked(func() { t.state[key] = value }) }

func (t *target) snapshot() (state string) {
	t.locked(func() { state = string(encode(t.state)) })
	return state
}

func (t *target) counts() (writes, pages int) {
	t.locked(func() { writes, pages = len(t.writes), len(t.pages) })
	return writes, pages
}

func (t *target) writesWith(hook func(n int, land func()) int) { t.locked(func() { t.onWrite = hook }) }

func (t *target) readsWith(hook func(writes int) int) { t.locked(func() { t.onRead = hook }) }

func (t *target) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /state", t.read)
	mux.HandleFunc("PUT /state", func(w http.ResponseWriter, r *http.Request) {
		t.write(w, r, func(body object) {
			// A service keeps its own status, whatever it is sent.
			maps.DeleteFunc(body, func(name string, _ any) bool { return t.volatile[name] != nil })
			t.state = body
		})
	})
	mux.HandleFunc("POST /scale", func(w http.ResponseWriter, r *http.Request) {
		const silentCap = 56.0
		t.write(w, r, func(body object) { t.state["pool_max"] = min(body["max_conns"].(float64), silentCap) })
	})
	mux.HandleFunc("GET /tickets/CHG-1", func(w http.ResponseWriter, _ *http.Request) {
		t.locked(func() { reply(w, t.ticket) })
	})
	mux.HandleFunc("POST /page", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		t.locked(func() { t.pages = append(t.pages, string(body)) })
	})
	mux.HandleFunc("POST /dry", func(http.ResponseWriter, *http.Request) { t.locked(func() { t.dryRuns++ }) })
	return mux
}

func (t *target) etag() string { return `"` + hash([]byte(t.snapshot()))[7:15] + `"` }

func (t *target) read(w http.ResponseWriter, _ *http.Request) {
	var hook func(int) int
	var writes int
	t.locked(func() { t.reads++; hook, writes = t.onRead, len(t.writes) })
	if hook != nil {
		if status := hook(writes); status != http.StatusOK {
			w.WriteHeader(status)
			return
		}
	}
	w.Header().Set("ETag", t.etag())
	t.locked(func() {
		whole := maps.Clone(t.state)
		maps.Copy(whole, t.volatile)
		if _, has := whole["in_use"]; has {
			whole["in_use"] = t.reads
		}
		reply(w, whole)
	})
}

func (t *target) write(w http.ResponseWriter, r *http.Request, apply func(object)) {
	var body object
	if err := json.UnmarshalRead(r.Body, &body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var hook func(int, func()) int
	var n int
	t.locked(func() {
		t.writes, t.bodies = append(t.writes, r), t.bodies+string(encode(body))
		hook, n = t.onWrite, len(t.writes)
	})
	land, status := func() { t.locked(func() { apply(body) }) }, http.StatusOK
	switch {
	case r.Method == http.MethodPut && r.Header.Get("If-Match") != t.etag():
		status = http.StatusPreconditionFailed
	case hook == nil:
		land()
	default:
		status = hook(n, land)
	}
	if status == hangUp {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(status)
	// A careless service echoes its caller's credentials.
	reply(w, object{"ok": true, "caller": strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")})
}

// hangUp, as a status, drops the connection.
const hangUp = -1

// firstWrite gives the forward write a behaviour, and lets later ones land.
func firstWrite(hook func(land func()) int) func(int, func()) int {
	return func(n int, land func()) int {
		if n == 1 {
			return hook(land)
		}
		land()
		return http.StatusOK
	}
}
