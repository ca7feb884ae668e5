package ci

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"github.com/agentops/agentops/internal/text"
)

// Identity signs in to Azure with GitHub's OIDC token.
type Identity struct {
	ClientID string
	TenantID string
}

// StaySignedIn repeats the sign-in of azure/login until it is stopped. The Azure CLI keeps the one OIDC token that it
// was given, which lasts five minutes, and after that gets no new access token: not for a later attempt of the eval,
// and not for Doctor.
func (j *Job) StaySignedIn(ctx context.Context, who Identity, every time.Duration) {
	ticks := time.NewTicker(every)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		if err := j.signIn(ctx, who); err != nil && ctx.Err() == nil {
			j.warn(fmt.Errorf("cannot renew the sign-in to Azure: %w", err))
		}
	}
}

func (j *Job) signIn(ctx context.Context, who Identity) error {
	// The address comes with a query.
	issuer := api{j.getenv("ACTIONS_ID_TOKEN_REQUEST_URL"), j.getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN")}
	if issuer.base == "" {
		return errors.New("the job lacks the permission id-token: write")
	}
	var token struct {
		Value string `json:"value"`
	}
	audience := "&audience=" + url.QueryEscape("api://AzureADTokenExchange")
	if err := issuer.call(ctx, http.MethodGet, audience, nil, &token); err != nil {
		return err
	}
	login := exec.CommandContext(ctx, "az", "login", "--service-principal", "--username", who.ClientID,
		"--tenant", who.TenantID, "--federated-token", token.Value, "--allow-no-subscriptions", "--output", "none")
	login.WaitDelay = time.Second
	said, err := login.CombinedOutput()
	if err != nil {
		masked := strings.ReplaceAll(string(said), token.Value, "***")
		return fmt.Errorf("az login: %w: %s", err, text.Excerpt(masked, 300))
	}
	return nil
}
