//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"
)

// timeCockpit asks a running cockpit for the pages of the newest run.
func (p project) timeCockpit(cases int) {
	p.b.Run("cockpit", func(b *testing.B) {
		p.b = b
		p.forgetOwnPeak()
		b.Run("start", func(b *testing.B) {
			p, peak := project{b: b, root: p.root}, 0.0
			for b.Loop() {
				address, stop := p.startCockpit()
				get(b, address+"/")
				peak = max(peak, stop())
			}
			reportTime(b)
			b.ReportMetric(peak, "MB")
		})
		address, stop := p.startCockpit()
		defer stop()
		get(b, address+"/")
		// Each request is for another case, page or word, from all over the run.
		for _, page := range []struct {
			name, path string
			most       int
		}{
			{"run", "/runs/latest?page=%d", 10},
			{"case", "/runs/latest/cases/%d", cases},
			{"search", "/runs/latest?q=order+%d", cases},
			{"compare", "/compare?before=baseline&after=latest&page=%d", 10},
		} {
			b.Run(page.name, func(b *testing.B) {
				random := rand.New(rand.NewPCG(1, 2))
				for b.Loop() {
					get(b, address+fmt.Sprintf(page.path, 1+random.IntN(page.most)))
				}
				reportTime(b)
			})
		}
	})
}

// startCockpit returns its address, and a function that stops it and gives its peak memory.
func (p project) startCockpit() (address string, stop func() float64) {
	cmd := p.command(binary, "cockpit --port 0")
	stdout, err := cmd.StdoutPipe()
	p.check(err)
	p.check(cmd.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	p.check(err)
	return strings.TrimRight(strings.TrimPrefix(line, "Cockpit: "), "/\n"), func() float64 {
		p.check(cmd.Process.Signal(os.Interrupt))
		p.check(cmd.Wait())
		return peakMB(cmd.ProcessState)
	}
}

func get(b *testing.B, url string) {
	response, err := http.Get(url)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
		b.Fatal(url, response.Status, err)
	}
}
