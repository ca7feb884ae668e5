package azure

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// MaxPages is the most pages that one listing may have.
const MaxPages = 1000

// Linked lists a collection that pages by nextLink or @odata.nextLink. An error ends the sequence.
func Linked[T any](ctx context.Context, c *Client, path string) iter.Seq2[T, error] {
	first := c.service.URL + path
	return paged(c, first, func(address string) ([]*T, string, error) {
		var page struct {
			Value     []*T   `json:"value"`
			Next      string `json:"nextLink"`
			ODataNext string `json:"@odata.nextLink"`
		}
		err := c.call(context.WithValue(ctx, laterPage{}, address != first), http.MethodGet, address, nil, &page)
		link := cmp.Or(page.Next, page.ODataNext)
		if err != nil || link == "" {
			return page.Value, "", err
		}
		link, err = follow(address, link)
		if err != nil {
			return nil, "", c.Malformed("its next link is no URL")
		}
		return page.Value, link, nil
	})
}

// follow resolves a link, and keeps the api-version, which Foundry may leave out.
func follow(address, link string) (string, error) {
	current, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	next, err := current.Parse(strings.ReplaceAll(link, " ", "%20"))
	if err != nil {
		return "", err
	}
	if version := current.Query().Get("api-version"); version != "" && !next.Query().Has("api-version") {
		next.RawQuery = strings.TrimPrefix(next.RawQuery+"&api-version="+url.QueryEscape(version), "&")
	}
	return next.String(), nil
}

// Cursor lists a collection that pages as OpenAI's do. The path has a query. An error ends the sequence.
func Cursor[T any](ctx context.Context, c *Client, path string) iter.Seq2[T, error] {
	first := path + "&limit=100"
	return paged(c, first, func(path string) ([]*T, string, error) {
		var page struct {
			Data    []*T   `json:"data"`
			LastID  string `json:"last_id"`
			HasMore bool   `json:"has_more"`
		}
		switch err := c.Get(ctx, path, &page); {
		case err != nil || !page.HasMore:
			return page.Data, "", err
		case page.LastID == "":
			return nil, "", c.Malformed("it has more pages but no last_id")
		}
		return page.Data, first + "&after=" + url.QueryEscape(page.LastID), nil
	})
}

// paged lists any collection. Fetch returns a page's items, which are nil if the reply has no list, and the key of
// the next page, if there is one.
func paged[T any](
	c *Client, first string, fetch func(key string) (items []*T, next string, err error),
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		seen := map[string]bool{}
		for key := first; ; {
			seen[key] = true
			items, next, err := fetch(key)
			switch {
			case err != nil:
			case items == nil, slices.Contains(items, nil): // a null would pass for an item with nothing set
				err = c.Malformed("it holds no list, or one with gaps")
			case next != "" && seen[next]:
				err = c.Malformed(fmt.Sprintf("its pages repeat, so it would pass the limit of %d pages", MaxPages))
			case next != "" && len(seen) == MaxPages:
				err = c.Malformed(fmt.Sprintf("it is longer than the limit of %d pages", MaxPages))
			}
			if err != nil {
				var none T
				yield(none, partial(err, len(seen)))
				return
			}
			for _, item := range items {
				if !yield(*item, nil) {
					return
				}
			}
			key = next
			if key == "" {
				return
			}
		}
	}
}

// partial makes a refusal of a later page an answer in part, which is never a reason to skip a source.
func partial(err error, page int) error {
	if page == 1 {
		return err
	}
	return &Error{message: fmt.Sprintf("on page %d, %v", page, err)}
}

// All returns every item of a listing, or none.
func All[T any](listing iter.Seq2[T, error]) ([]T, error) {
	var items []T
	for item, err := range listing {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
