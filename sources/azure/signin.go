package azure

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/agentops/agentops/internal/text"
)

// fetchToken builds a credential of its own, since one credential serves one caller at a time.
func (s *Session) fetchToken(ctx context.Context, scope string) (azcore.AccessToken, error) {
	request := policy.TokenRequestOptions{Scopes: []string{scope}}
	// The default chain asks for a managed identity before it asks az. On a laptop that costs a second. On a hosted CI
	// runner with AZURE_CLIENT_ID set, the runner's VM refuses, and the chain ends before it gets to the job's sign-in.
	if s.cliFirst {
		if cli, err := azidentity.NewAzureCLICredential(nil); err == nil {
			if value, err := cli.GetToken(ctx, request); err == nil {
				return value, nil
			}
		}
	}
	chain, err := azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{
		ClientOptions: azcore.ClientOptions{Transport: s.http(), Retry: policy.RetryOptions{RetryDelay: firstRetry}},
		// The sign-in host is the process's own choice, so asking Entra ID about it only costs a round trip.
		DisableInstanceDiscovery: true,
	})
	if err != nil {
		return azcore.AccessToken{}, &Error{
			message:  "cannot sign in to Azure: " + credentialSaid(err.Error()),
			nextStep: "Correct AZURE_TOKEN_CREDENTIALS, or unset it.",
		}
	}
	value, err := chain.GetToken(ctx, request)
	if err != nil {
		err = explainSignIn(err)
	}
	return value, err
}

// explainSignIn takes the error of the chain, which has a line for each credential that it tried.
func explainSignIn(err error) error {
	failed, tried := errors.AsType[*azidentity.AuthenticationFailedError](err)
	if !tried {
		_, cli, _ := strings.Cut(err.Error(), "AzureCLICredential: ")
		cli, _, _ = strings.Cut(cli, "\n")
		if cli != "" {
			cli = " (az: " + credentialSaid(cli) + ")"
		}
		return Errorf(NotSignedIn, "not signed in to Azure%s", cli)
	}
	response := failed.RawResponse
	if response == nil {
		_, last, _ := strings.Cut(err.Error()[max(0, strings.LastIndex(err.Error(), "Credential: ")):], ": ")
		return Errorf(Other, "cannot sign in to Azure: %s", credentialSaid(last))
	}
	var reply struct {
		Description string `json:"error_description"`
	}
	decodeRefusal(response, &reply)
	said := text.Excerpt(cmp.Or(reply.Description, response.Status), 200)
	if response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests {
		return Errorf(Other, "cannot sign in to Azure: %s", said)
	}
	return &Error{
		Cause: NotSignedIn, message: "the sign-in to Azure was refused: " + said,
		nextStep: "Correct AZURE_TENANT_ID, AZURE_CLIENT_ID and that identity's credential, " +
			"or unset them and run 'az login'.",
	}
}

// credentialSaid drops the link that the SDK adds to each credential's message.
func credentialSaid(message string) string {
	message, _, _ = strings.Cut(message, ". To troubleshoot")
	return text.Excerpt(strings.Join(strings.Fields(message), " "), 300)
}
