package cockpit

import (
	"errors"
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
		const detail = "The cockpit has no page at this address."
		return p.failure(s, problem{http.StatusNotFound, "Page not found", detail})
	}
	mux := http.NewServeMux()
	for pattern, answer := range map[string]handler{
		"/{$}":                      p.homePage,
		"/runs":                     p.afterAnalysis(p.runsPage),
		"/runs/{id}":                p.afterAnalysis(p.runPage),
		"/runs/{id}/cases/{number}": p.afterAnalysis(p.casePage),
		"/api/runs/{id}/report":     p.afterAnalysis(p.runPage),
		"/guard":                    p.guardPage,
		"/guard/{id}":               p.candidatePage,
		"/compare":                  p.afterAnalysis(p.comparePage),
		"/":                         notFound,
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
			return p.failure(s, problem{http.StatusUnprocessableEntity, "Doctor cannot run", err.Error()})
		}
		return next(s, r)
	}
}

// response is a page that has been drawn.
type response struct {
	status   int
	body     []byte
	location string // of another page, which answers in its place
	err      error
}

func (r response) send(w http.ResponseWriter) {
	if r.err != nil {
		http.Error(w, "The page could not be drawn: "+text.Line(r.err.Error()), http.StatusInternalServerError)
		return
	}
	if r.location != "" {
		w.Header().Set("Location", r.location)
		w.WriteHeader(http.StatusSeeOther)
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
	return response{status: http.StatusOK, body: body, err: err}
}

func (p *project) drawGuard(s snapshot, title, name string, view any) response {
	body, err := guardPages.Render(p.frame(s, "guard", title), name, view)
	return response{status: http.StatusOK, body: body, err: err}
}

// problem is why a page cannot be shown, in words for its reader.
type problem struct {
	status        int
	title, detail string
}

func (p problem) Error() string { return p.title + ": " + p.detail }

// failure draws the page of a problem. Any other error is the server's own.
func (p *project) failure(s snapshot, err error) response {
	known, isProblem := errors.AsType[problem](err)
	if !isProblem {
		return response{err: err}
	}
	r := p.draw(s, "", known.title, "problem", html.Item{Label: known.title, Detail: known.detail})
	r.status = known.status
	return r
}

func (p *project) homePage(s snapshot, _ *http.Request) response {
	view, err := p.home(s)
	if err != nil {
		return response{err: err}
	}
	return p.draw(s, "overview", view.Verdict.Label, "overview", view)
}

func pageNumber(r *http.Request) int {
	number, _ := strconv.Atoi(r.URL.Query().Get("page")) // anything else is the first page
	return number
}

// addressOf keeps some parameters of a request, as text that is fit to show and to put into links.
func addressOf(r *http.Request, names ...string) html.Address {
	const longest = 400
	address := html.Address{Path: r.URL.Path}
	for _, name := range names {
		address = address.With(name, text.Excerpt(strings.TrimSpace(r.URL.Query().Get(name)), longest))
	}
	return address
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
		const detail = "No receipt has this id. The Guard page lists them all."
		return p.failure(s, problem{http.StatusNotFound, "No such candidate", detail})
	}
	return p.drawGuard(s, "Candidate "+view.ID, "candidate", view)
}

func (p *project) corruptReceipt(s snapshot, err error) response {
	return p.failure(s, problem{http.StatusUnprocessableEntity, "A receipt is corrupt", err.Error()})
}
