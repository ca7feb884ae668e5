package policy

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/guard/document"
)

const defaultTimeout = 30 * time.Second

// Call is a command, an HTTP request or a tool of an MCP server, with placeholders.
type Call struct {
	Run     []string          `yaml:"run"`
	Env     []string          `yaml:"env"`
	HTTP    string            `yaml:"http"`
	MCP     *Tool             `yaml:"mcp"`
	Headers map[string]string `yaml:"headers"`
	Body    yaml.Node         `yaml:"body"`
	Timeout time.Duration     `yaml:"timeout"`
	Refused Refusal           `yaml:"refused"`

	argv            []string
	tool            string
	method, address string
	body            document.Value
	parts           []document.Pointer // of the state, which its placeholders stand for
	variables       []string
}

// Tool is a tool of an MCP server, which guard either starts or reaches over HTTP.
type Tool struct {
	Name string   `yaml:"tool" required:"true"`
	Run  []string `yaml:"run"`
	URL  string   `yaml:"url"`
}

// Refusal is how a write says that it wrote nothing, as when another writer came first.
type Refusal struct {
	ExitCodes []int  `yaml:"exit_codes"`
	Reply     string `yaml:"reply"` // a regular expression

	reply *regexp.Regexp
}

// Matches reports whether one of a call's outputs says that it wrote nothing.
func (r Refusal) Matches(outputs ...[]byte) bool {
	return r.reply != nil && slices.ContainsFunc(outputs, r.reply.Match)
}

// Argv returns the program that a call starts, with its arguments, or nil.
func (c *Call) Argv() []string { return c.argv }

// Calls yields each call that the policy's file has, with its key.
func (p *Policy) Calls() iter.Seq2[string, *Call] {
	keys := []string{"intent.ticket", "read", "write", "undo", "dry_run", "escalate", "notify"}
	return func(yield func(string, *Call) bool) {
		for i, call := range []*Call{p.Intent.Ticket, p.Read, p.Write, p.Undo, p.DryRun, p.Escalate, p.Notify} {
			if p.Lines[keys[i]] != 0 && !yield(keys[i], call) {
				return
			}
		}
	}
}

// LongestStep is the time from one receipt of a run to the next, at worst. The policy may be nil.
func LongestStep(p *Policy) time.Duration {
	if p == nil {
		return time.Minute
	}
	return max(p.Write.Timeout, p.Undo.Timeout) + p.Settle.Timeout
}

// sameAs lets only a body of its own tell a call from another to the same place, as in JSON-RPC.
func (c *Call) sameAs(other *Call) bool {
	return c != nil && other != nil && slices.Equal(c.argv, other.argv) && c.tool == other.tool &&
		c.method == other.method && c.address == other.address && (!c.body.Exists() || c.body.Equal(other.body))
}

func (c *Call) compile(file string, placeholders []string) (err error) {
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	c.variables = slices.Clone(c.Env)
	c.body, err = document.FromYAML(file, &c.Body)
	if err != nil {
		return err
	}
	if err := cmp.Or(c.compileKind(), c.compileRefusal()); err != nil {
		return err
	}
	// Rendering with stand-in values finds each placeholder that is unknown or out of place.
	_, err = c.render(func(name string) (document.Value, error) {
		if variable, ok := strings.CutPrefix(name, envPrefix); ok {
			c.variables = append(c.variables, variable)
		} else if !slices.Contains(placeholders, kindOf(name)) {
			return document.Value{}, fmt.Errorf("${%s} is not a placeholder that this call can use", name)
		}
		if name == stateName {
			c.parts = append(c.parts, "")
		} else if kindOf(name) == anyPointer {
			c.parts = append(c.parts, document.Pointer(name))
		}
		return document.Of("x"), nil
	})
	return err
}

func (c *Call) compileKind() error {
	isRun, isHTTP, isMCP := len(c.Run) > 0, c.HTTP != "", c.MCP != nil
	switch {
	case isRun && !isHTTP && !isMCP:
		return c.compileProgram(c.Run)
	case isHTTP && !isRun && !isMCP:
		return c.compileHTTP()
	case isMCP && !isRun && !isHTTP:
		return c.compileMCP()
	}
	return errors.New("needs one of run, http and mcp")
}

func (c *Call) compileProgram(argv []string) error {
	c.argv = argv
	switch {
	case len(c.Headers) > 0:
		return errors.New("headers belong to a URL; a command gets variables through env")
	case argv[0] == "" || strings.Contains(argv[0], "${"):
		return errors.New("the program must be named in full, with no placeholder")
	}
	return nil
}

func (c *Call) compileMCP() error {
	c.tool = c.MCP.Name
	switch {
	case (len(c.MCP.Run) > 0) == (c.MCP.URL != ""):
		return errors.New("mcp needs either run or url, to say where its server is")
	case strings.Contains(c.tool, "${"):
		return errors.New("the tool must be named in full, with no placeholder")
	case c.body.Exists() && c.body.Members() == nil && !isPlaceholder(c.body):
		return errors.New("the body holds the tool's arguments, so it must be a mapping")
	case c.MCP.URL != "":
		return c.compileURL(c.MCP.URL)
	}
	return c.compileProgram(c.MCP.Run)
}

func isPlaceholder(value document.Value) bool {
	s, _ := value.AsText()
	return strings.HasPrefix(s, "${")
}

func (c *Call) compileRefusal() (err error) {
	switch {
	case len(c.Refused.ExitCodes) > 0 && len(c.Run) == 0:
		return errors.New("refused.exit_codes belong to run")
	case slices.Contains(c.Refused.ExitCodes, 0):
		return errors.New("refused.exit_codes cannot hold 0, which means success")
	case c.Refused.Reply == "":
		return nil
	}
	c.Refused.reply, err = regexp.Compile(c.Refused.Reply)
	if err != nil {
		return fmt.Errorf("refused.reply: %w", err)
	}
	if c.Refused.reply.MatchString("") {
		return errors.New("refused.reply matches an empty reply, so no write would ever be undone")
	}
	return nil
}

func (c *Call) compileHTTP() error {
	words := strings.Fields(c.HTTP)
	methods := []string{"GET", "POST", "PUT", "PATCH", "DELETE"}
	if len(words) != 2 || !slices.Contains(methods, strings.ToUpper(words[0])) {
		return errors.New(`http must be a method and a URL, as in "GET http://127.0.0.1:8080/state"`)
	}
	c.method = strings.ToUpper(words[0])
	return c.compileURL(words[1])
}

func (c *Call) compileURL(template string) error {
	c.address = template
	// What comes before the first placeholder has to settle the host.
	fixed, _, hasPlaceholder := strings.Cut(c.address, "${")
	address, err := url.Parse(fixed)
	switch {
	case len(c.Env) > 0:
		return errors.New("env belongs to run; a header takes ${env:NAME}")
	case err != nil || address.Host == "" || hasPlaceholder && address.Path == "":
		return errors.New("the URL needs a scheme and a host, with no placeholder before its path")
	case address.User != nil:
		return errors.New("the URL holds credentials; send them in a header with ${env:NAME}")
	case address.Scheme != "https" && (address.Scheme != "http" || !isLoopback(address.Hostname())):
		return errors.New("the URL must be https, unless its host is loopback")
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
