// Package version says which build of agentops this is.
package version

import "runtime/debug"

// A release build sets these with -ldflags.
var release, commit string

// Number is the release, else the module version that Go recorded, else "dev".
func Number() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

// Commit is the commit that was built, or "" if the build does not know it.
func Commit() string {
	if info, ok := debug.ReadBuildInfo(); ok && commit == "" {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return commit
}

// String is Number with the commit, where the build knows it.
func String() string {
	if Commit() == "" {
		return Number()
	}
	return Number() + " (commit " + Commit() + ")"
}
