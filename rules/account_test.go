package rules

import (
	"strings"
	"testing"

	"github.com/agentops/agentops/sources"
)

func accountIs(account sources.Account) given {
	return func(_ *testing.T, in *Inputs) { in.Cloud.Account = account }
}

func postureOff(_ *testing.T, in *Inputs) { in.Config.Posture.Enabled = false }

func (tables) LocalAuth() (Rule, []example) {
	return localAuth, []example{
		{"disabled", accountIs(sources.Account{DisableLocalAuth: new(true)}), passes},
		{"enabled", accountIs(sources.Account{DisableLocalAuth: new(false)}), fires(Critical)},
		{"absent", all(), fires(Critical)},
		{"posture off", postureOff, notApplicable},
		{"no account", sourceIs(sources.ResourcesID, sourceSkipped), notChecked},
	}
}

func (tables) ManagedIdentity() (Rule, []example) {
	return managedIdentity, []example{
		{"both kinds", accountIs(sources.Account{IdentityType: "SystemAssigned, UserAssigned"}), passes},
		{"None", accountIs(sources.Account{IdentityType: "None"}), fires(Warning)},
		{"absent", all(), fires(Warning)},
	}
}

func (tables) DiagnosticSettings() (Rule, []example) {
	settings := func(unread string, list ...sources.DiagnosticSetting) given {
		return accountIs(sources.Account{
			Diagnostics: sources.Read[[]sources.DiagnosticSetting]{Value: list, Unread: unread},
		})
	}
	audit := []string{"audit"}
	return diagnosticSettings, []example{
		{"to a partner", settings("", sources.DiagnosticSetting{PartnerID: "p", LogCategories: audit}), passes},
		{"none", settings(""), fires(Warning)},
		{
			"half in each of two",
			settings("", sources.DiagnosticSetting{WorkspaceID: "w"}, sources.DiagnosticSetting{LogCategories: audit}),
			fires(Warning),
		},
		{"unread", settings("403"), notChecked},
	}
}

func (tables) ModelRetirement() (Rule, []example) {
	deployed := func(d sources.Deployment) given {
		return accountIs(sources.Account{
			Deployments: sources.Read[[]sources.Deployment]{Value: []sources.Deployment{d}},
		})
	}
	retiring := func(days int, option, sku string) given {
		return deployed(sources.Deployment{
			Listed: true, Retires: today.AddDate(0, 0, days), UpgradeOption: option, SKU: sku,
		})
	}
	const pinned, upgrades = "NoAutoUpgrade", "OnceCurrentVersionExpired"
	return modelRetirement, []example{
		{"far off", retiring(91, pinned, ""), passes},
		{"in 90 days", retiring(90, pinned, ""), fires(Warning)},
		{"past its date", retiring(-1, pinned, ""), fires(Critical)},
		{
			"retired with no date", deployed(sources.Deployment{Listed: true, Retired: true, UpgradeOption: pinned}),
			fires(Critical),
		},
		{"no date", deployed(sources.Deployment{Listed: true, UpgradeOption: pinned}), passes},
		{"upgrades itself", retiring(5, upgrades, "Standard"), passes},
		{"provisioned", retiring(5, upgrades, "GlobalProvisionedManaged"), fires(Warning)},
		{"no option is not off", retiring(5, "", ""), passes},
		{"not in the model list", deployed(sources.Deployment{UpgradeOption: pinned}), notChecked},
		{"nothing deployed", all(), notApplicable},
	}
}

func (tables) DataPlaneRole() (Rule, []example) {
	callerIs := func(caller sources.Caller, unread string) given {
		return accountIs(sources.Account{Caller: sources.Read[sources.Caller]{Value: caller, Unread: unread}})
	}
	hasCommand := func(f Finding) bool { return strings.Contains(f.Recommendation, "--assignee me ") }
	return dataPlaneRole, []example{
		{"may call", callerIs(sources.Caller{CanCallModels: true}, ""), passes},
		{
			"may not, posture off", all(callerIs(sources.Caller{ObjectID: "me"}, ""), postureOff),
			fires(Info).with("the command", hasCommand),
		},
		{"unread", callerIs(sources.Caller{}, "403"), notChecked},
	}
}
