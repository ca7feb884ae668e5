package cockpit

import (
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/html"
)

const healthRoute = "/healthz"

// routes answers GET and HEAD alone: the cockpit changes nothing.
func (p *project) routes() http.Handler {
	notFound := func(s snapshot, _ *http.Request) response {
		return p.problem(s, http.StatusNotFound, "Page not found", "The cockpit has no page at this address.")
	}
	mux := http.NewServeMux()
	for pattern, answer := range map[string]handler{
		"/{$}":                  p.homePage,
		"/runs":                 p.afterAnalysis(p.runsPage),
		"/runs/{id}":            p.afterAnalysis(p.runPage),
		"/api/runs/{id}/report": p.afterAnalysis(p.runPage),
		"/guard":                p.guardPage,
		"/guard/{id}":           p.candidatePage,
		"/compare":              p.afterAnalysis(p.comparePage),
		"/":                     notFound,
	} {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			answer(p.snapshot(r.Context()), r).send(w)
		})
	}
	mux.HandleFunc("GET "+healthRoute, func(w http.ResponseWriter, _ *http.Request) {
		sendJSON(w, map[string]string{"status": "ok"})
	})
	mux.HandleFunc("GET /api/stamp", func(w http.ResponseWriter, r *http.Request) {
		sendJSON(w, p.snapshot(r.Context()).stamp())
	})
	mux.HandleFunc("GET /api/history", p.apiHistory)
	mux.HandleFunc("GET /api/eval-runs", p.apiRuns)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Clean(r.URL.Path) != r.URL.Path { // the mux would follow a ".." in a run's id with a redirect
			notFound(p.snapshot(r.Context()), r).send(w)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// handler draws a page.
type handler func(snapshot, *http.Request) response

// afterAnalysis is for a page that needs the settings in force.
func (p *project) afterAnalysis(next handler) handler {
	return func(s snapshot, r *http.Request) response {
		if err := s.analysis().err; err != nil {
			return p.problem(s, http.StatusUnprocessableEntity, "Doctor cannot run", err.Error())
		}
		return next(s, r)
	}
}

// response is a page that has been drawn.
type response struct {
	status int
	body   []byte
	err    error
}

func (r response) send(w http.ResponseWriter) {
	if r.err != nil {
		http.Error(w, "The page could not be drawn: "+text.Line(r.err.Error()), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // the reader has gone
}

func (p *project) frame(s snapshot, tab, title string) html.Page {
	return html.Page{Title: title, Project: p.name(), Tab: tab, Stamp: s.stamp(), Now: s.now}
}

func (p *project) draw(s snapshot, tab, title, name string, view any) response {
	body, err := p.frame(s, tab, title).Render(name, view)
	return response{http.StatusOK, body, err}
}

func (p *project) drawGuard(s snapshot, title, name string, view any) response {
	body, err := guardPages.Render(p.frame(s, "guard", title), name, view)
	return response{http.StatusOK, body, err}
}

func (p *project) problem(s snapshot, status int, title, detail string) response {
	r := p.draw(s, "", title, "problem", html.Item{Label: title, Detail: detail})
	r.status = status
	return r
}

func (p *project) homePage(s snapshot, _ *http.Request) response {
	view, err := s.home()
	if err != nil {
		return response{err: err}
	}
	return p.draw(s, "overview", view.Verdict.Label, "overview", view)
}

func (p *project) runsPage(s snapshot, r *http.Request) response {
	return p.draw(s, "runs", "Runs", "runs", s.runsPage(pageNumber(r)))
}

func pageNumber(r *http.Request) int {
	number, _ := strconv.Atoi(r.URL.Query().Get("page")) // anything else is the first page
	return number
}

func (p *project) runPage(s snapshot, r *http.Request) response {
	position, found := s.listing().find(r.PathValue("id"))
	if !found {
		return p.noRun(s, r.PathValue("id"))
	}
	view, err := s.run(position)
	if err != nil {
		return p.corruptRun(s, err.Error())
	}
	return p.draw(s, "runs", "Run "+view.ID, "run", view)
}

func (p *project) comparePage(s snapshot, r *http.Request) response {
	var pair []listed
	for _, name := range []string{"before", "after"} {
		position, found := s.listing().find(r.URL.Query().Get(name))
		if !found {
			return p.noRun(s, r.URL.Query().Get(name))
		}
		pair = append(pair, s.listing().runs[position])
	}
	view, err := s.compare(pair[0], pair[1])
	if err != nil {
		return p.corruptRun(s, err.Error())
	}
	return p.draw(s, "runs", "Compare two runs", "compare", view)
}

func (p *project) noRun(s snapshot, id string) response {
	for _, broken := range s.listing().unreadable {
		if strings.HasSuffix(broken.At.File, "/"+id+"/results.json") {
			return p.corruptRun(s, broken.At.String()+": "+broken.Reason)
		}
	}
	return p.problem(s, http.StatusNotFound, "No such run",
		"No run has this id. The Runs page lists them all, and compares any two.")
}

func (p *project) corruptRun(s snapshot, reason string) response {
	return p.problem(s, http.StatusUnprocessableEntity, "This run is corrupt or unreadable", reason)
}

func (p *project) guardPage(s snapshot, r *http.Request) response {
	view, err := s.guard().page(pageNumber(r), s.now)
	if err != nil {
		return p.corruptReceipt(s, err)
	}
	return p.drawGuard(s, "Guard", "guard", view)
}

func (p *project) candidatePage(s snapshot, r *http.Request) response {
	view, err := s.guard().candidate(r.PathValue("id"), s.now)
	if err != nil {
		return p.corruptReceipt(s, err)
	}
	if view == nil {
		return p.problem(s, http.StatusNotFound, "No such candidate",
			"No receipt has this id. The Guard page lists them all.")
	}
	return p.drawGuard(s, "Candidate "+view.ID, "candidate", view)
}

func (p *project) corruptReceipt(s snapshot, err error) response {
	return p.problem(s, http.StatusUnprocessableEntity, "A receipt is corrupt", err.Error())
}
