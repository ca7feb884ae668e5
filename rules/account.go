package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/sources"
)

var (
	localAuth = accountRule("waf.security.local_auth_disabled", Security, Critical,
		"The AI account accepts API keys", checkLocalAuth)
	managedIdentity = accountRule("waf.security.managed_identity", Security, Warning,
		"The AI account has no managed identity", checkManagedIdentity)
	diagnosticSettings = accountRule("waf.security.diagnostic_settings", Security, Warning,
		"The AI account's logs are not kept", checkDiagnostics)
	modelRetirement = accountRule("waf.reliability.model_retirement", Reliability, Warning,
		"A deployed model is retiring", checkRetirement)
	dataPlaneRole = accountRule("security.missing_openai_data_plane_rbac", Security, Info,
		"The signed-in identity cannot call models", checkDataPlaneRole)
)

func accountRule(
	id string, category Category, severity Severity, title string, check func(*Pass, sources.Account),
) Rule {
	return Rule{
		ID: id, Title: title, Category: category, Severity: severity, Origin: FromCloud,
		Source: string(sources.ResourcesID), Needs: []sources.ID{sources.ResourcesID},
		Check: func(p *Pass) {
			if Selects("waf", id) && !p.Config.Posture.Enabled {
				p.NotApplicable("checks.posture.enabled is false")
			} else {
				check(p, p.Cloud.Account)
			}
		},
	}
}

func checkLocalAuth(p *Pass, account sources.Account) {
	if account.DisableLocalAuth == nil || !*account.DisableLocalAuth {
		p.Report(Finding{
			Subject: account.Name,
			Summary: account.Name +
				" accepts API keys. Whoever holds one can call its models, with no role and no name in the logs.",
			Recommendation: "Move its callers to Entra ID, then set properties.disableLocalAuth to true in the " +
				"account's template.",
			Evidence: struct {
				Account  string `json:"account"`
				Disabled *bool  `json:"disable_local_auth"`
			}{account.Name, account.DisableLocalAuth},
		})
	}
}

func checkManagedIdentity(p *Pass, account sources.Account) {
	if slices.Contains([]string{"", "none", "null"}, strings.ToLower(account.IdentityType)) {
		p.Report(Finding{
			Subject: account.Name,
			Summary: account.Name +
				" has no managed identity, so it needs stored keys to reach storage, search and other services.",
			Recommendation: "Set identity.type to SystemAssigned in the account's template, " +
				"and give that identity roles on what the account uses.",
			Evidence: struct {
				Account      string   `json:"account"`
				Type         string   `json:"identity_type"`
				UserAssigned []string `json:"user_assigned_identities"`
			}{account.Name, account.IdentityType, account.UserAssignedIdentities},
		})
	}
}

func checkDiagnostics(p *Pass, account sources.Account) {
	// Logs that one setting selects do not reach the destination of another.
	keepsLogs := func(s sources.DiagnosticSetting) bool {
		return len(s.LogCategories) > 0 && cmp.Or(s.WorkspaceID, s.StorageID, s.EventHubID, s.PartnerID) != ""
	}
	if settings, ok := known(p, account.Diagnostics); ok && !slices.ContainsFunc(settings, keepsLogs) {
		p.Report(Finding{
			Subject: account.Name,
			Summary: "No diagnostic setting of " + account.Name +
				" sends logs anywhere, so there is no record of who called it.",
			Recommendation: "Add a diagnostic setting that sends the audit or allLogs category group to a Log " +
				"Analytics workspace.",
			Evidence: struct {
				Account  string                      `json:"account"`
				Settings []sources.DiagnosticSetting `json:"diagnostic_settings"`
			}{account.Name, settings},
		})
	}
}

const retirementNoticeDays = 90

func checkRetirement(p *Pass, account sources.Account) {
	deployments, _ := known(p, account.Deployments)
	if len(deployments) == 0 {
		p.NotApplicable("the account has no model deployment")
	}
	for _, d := range deployments {
		// No option means an upgrade at retirement. Azure upgrades no provisioned deployment, whatever its option says.
		if !strings.EqualFold(d.UpgradeOption, "NoAutoUpgrade") && !strings.Contains(d.SKU, "Provisioned") {
			continue
		}
		retiredBy := func(t time.Time) bool { return d.Retired || !d.Retires.IsZero() && !d.Retires.After(t) }
		if !d.Listed {
			p.NotChecked(fmt.Sprintf("Azure gives no life cycle for %s %s, the model of %s", d.Model, d.Version,
				d.Name))
		} else if retiredBy(p.Now.AddDate(0, 0, retirementNoticeDays)) {
			p.Report(retirementFinding(account, d, retiredBy(p.Now)))
		}
	}
}

func retirementFinding(account sources.Account, d sources.Deployment, retired bool) Finding {
	var date string
	if !d.Retires.IsZero() {
		date = d.Retires.Format(time.DateOnly)
	}
	severity, retirement := Warning, "retires on "+date+". It will not upgrade itself, so calls will fail from then on"
	if retired {
		severity, retirement = Critical, "has retired. It does not upgrade itself, so calls to it fail"
	}
	return Finding{
		Subject: account.Name + "/" + d.Name, Severity: severity,
		Summary: fmt.Sprintf("The deployment %s runs %s %s, which %s.",
			d.Name, d.Model, d.Version, retirement),
		Recommendation: "Run your evals on a newer model version, then move the deployment to it.",
		Evidence: struct {
			Account    string `json:"account"`
			Deployment string `json:"deployment"`
			Model      string `json:"model"`
			Version    string `json:"version"`
			Retires    string `json:"retirement_date,omitempty"`
			Upgrade    string `json:"version_upgrade_option,omitempty"`
		}{account.Name, d.Name, d.Model, d.Version, date, d.UpgradeOption},
	}
}

func checkDataPlaneRole(p *Pass, account sources.Account) {
	const role, roleID = "Cognitive Services OpenAI User", "5e0bd9bd-7b93-4f28-af87-19fc36ad61bd"
	if caller, ok := known(p, account.Caller); ok && !caller.CanCallModels {
		command := fmt.Sprintf(`az role assignment create --assignee %s --role "%s" --scope "%s"`,
			cmp.Or(caller.ObjectID, "OBJECT_ID"), role, account.ID)
		p.Report(Finding{
			Subject: account.Name,
			Summary: "The signed-in identity may not call the models of " + account.Name +
				". That is fine for reading, but evals and the judge fail under it.",
			Recommendation: "If this identity runs them too, give it a role: " + command,
			Evidence: struct {
				Account      string `json:"account"`
				Group        string `json:"resource_group"`
				Subscription string `json:"subscription_id"`
				Scope        string `json:"scope"`
				Principal    string `json:"principal_object_id"`
				Role         string `json:"required_role"`
				RoleID       string `json:"required_role_id"`
				Command      string `json:"remediation_command"`
			}{
				account.Name, account.ResourceGroup, account.SubscriptionID, account.ID, caller.ObjectID, role, roleID,
				command,
			},
		})
	}
}
