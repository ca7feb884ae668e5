package resources

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
)

type modelID struct {
	Format  string `json:"format"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

type sku struct {
	Name    string `json:"name"`
	Retires string `json:"deprecationDate"`
}

type model struct {
	modelID
	Lifecycle   string `json:"lifecycleStatus"`
	SKUs        []sku  `json:"skus"`
	Deprecation struct {
		Inference string `json:"inference"`
	} `json:"deprecation"`
}

type deployment struct {
	Name       string `json:"name"`
	SKU        sku    `json:"sku"`
	Properties struct {
		Model   modelID `json:"model"`
		Upgrade string  `json:"versionUpgradeOption"`
	} `json:"properties"`
}

// deployments joins what is deployed to the account's list of models, which has the dates.
func deployments(ctx context.Context, client *azure.Client, account string) sources.Read[[]sources.Deployment] {
	var models []model
	var modelsErr error
	var side sync.WaitGroup
	side.Go(func() {
		models, modelsErr = azure.All(azure.Linked[model](ctx, client, account+"/models"+accountVersion))
	})
	listed, err := azure.All(azure.Linked[deployment](ctx, client, account+"/deployments"+accountVersion))
	side.Wait()

	if len(listed) > 0 {
		err = modelsErr // with nothing deployed, no date is needed
	}
	joined := make([]sources.Deployment, len(listed))
	for i, d := range listed {
		joined[i] = d.signal(models)
	}
	return azure.SideRead("the model deployments and their dates", joined, err)
}

func (d deployment) signal(models []model) sources.Deployment {
	id := d.Properties.Model
	signal := sources.Deployment{
		Name: d.Name, Model: id.Name, Version: id.Version, SKU: d.SKU.Name, UpgradeOption: d.Properties.Upgrade,
	}
	i := slices.IndexFunc(models, func(m model) bool {
		return strings.EqualFold(m.Format, id.Format) && strings.EqualFold(m.Name, id.Name) && m.Version == id.Version
	})
	if i < 0 {
		return signal
	}
	date := models[i].Deprecation.Inference
	for _, offer := range models[i].SKUs {
		if strings.EqualFold(offer.Name, d.SKU.Name) {
			date = cmp.Or(offer.Retires, date)
			break
		}
	}
	retires, err := time.Parse(time.RFC3339, date)
	if err != nil { // a model's own date is specified only as a string
		day, _, _ := strings.Cut(date, "T")
		retires, err = time.Parse(time.DateOnly, day)
	}
	signal.Listed, signal.Retires = date == "" || err == nil, retires
	signal.Retired = strings.EqualFold(models[i].Lifecycle, "Deprecated") // "Deprecating" still serves
	return signal
}
