package html

import (
	"maps"
	"net/url"
	"strconv"
)

// Address is a page with its filters, all of which are in the query.
type Address struct {
	Path   string
	Query  url.Values
	Anchor string
}

// With sets a parameter, or removes it if the value is empty. A list that is filtered anew starts on its first page.
func (a Address) With(name, value string) Address {
	query := url.Values{}
	maps.Copy(query, a.Query)
	query.Del("page")
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	a.Query = query
	return a
}

// Get returns a parameter.
func (a Address) Get(name string) string { return a.Query.Get(name) }

func (a Address) String() string {
	link := a.Path
	if len(a.Query) > 0 {
		link += "?" + a.Query.Encode()
	}
	if a.Anchor != "" {
		link += "#" + a.Anchor
	}
	return link
}

// PageSize is the most entries that a page of a list has.
const PageSize = 25

// Pager is one page of a list.
type Pager struct {
	Page, Pages int
	First, End  int     // the positions that it shows
	Address     Address // of the list
	OpenEnded   bool    // the list goes on past what has been read
}

// Paginate returns the page of a list that is nearest to a number.
func Paginate(total, number int) Pager {
	pages := max(1, (total+PageSize-1)/PageSize)
	number = min(max(number, 1), pages)
	return Pager{Page: number, Pages: pages, First: (number - 1) * PageSize, End: min(number*PageSize, total)}
}

// Href is the address of the page some steps away. It is empty if there is none.
func (p Pager) Href(steps int) string {
	if number := p.Page + steps; number >= 1 && number <= p.Pages {
		return p.To(number)
	}
	return ""
}

// To is the address of a page.
func (p Pager) To(number int) string { return p.Address.With("page", strconv.Itoa(number)).String() }
