package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/reporters/manual"
)

// TestManualHasTheGeneratedPages holds the text between a page's two marks to what the binary knows.
func TestManualHasTheGeneratedPages(t *testing.T) {
	const start, end = "<!-- generated: see CONTRIBUTING.md -->\n", "<!-- end of generated -->\n"
	for page, text := range map[string]string{
		"docs/commands.md":      commandReference(),
		"docs/configuration.md": settingsReference(t),
	} {
		shown := readPage(t, page)
		before, rest, _ := strings.Cut(shown, start)
		_, after, _ := strings.Cut(rest, end)
		if want := before + start + text + "\n" + end + after; want != shown {
			holdPage(t, page, shown, want, want)
		}
	}
}

func TestManualHasTheRules(t *testing.T) {
	const page = "docs/rules.md"
	want, err := manual.Render("", "markdown")
	if err != nil {
		t.Fatal(err)
	}
	if shown := readPage(t, page); shown != string(want) {
		holdPage(t, page, shown, string(want), string(want))
	}
}

func TestManualExplainsEverySetting(t *testing.T) {
	var walk func(path string, schema *jsonschema.Schema)
	walk = func(path string, schema *jsonschema.Schema) {
		if schema.Description != "" {
			return
		}
		if schema.Properties == nil {
			t.Errorf("%s has no line in knowledge/settings.txt", path[1:])
		}
		for key, property := range schema.Properties {
			walk(path+"."+key, property)
		}
	}
	walk("", settingsSchema())
}

func settingsReference(t *testing.T) string {
	var out strings.Builder
	schema, heading := settingsSchema(), ""
	for _, setting := range knowledge.Settings() {
		key := property(schema, setting.Path())
		if key == nil {
			t.Fatalf("knowledge/settings.txt explains %s, which is no key", setting.Path())
		}
		next := "`" + setting.Section + "`"
		if setting.Section == "" {
			next = "The top level"
		}
		if next != heading {
			heading = next
			fmt.Fprintf(&out, "\n### %s\n\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n", heading)
		}
		value := strings.Trim(string(key.Default), `"`)
		if value == "" && slices.Contains(key.Types, "boolean") {
			value = "false"
		}
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", setting.Key, takes(key), code(value), setting.Meaning)
	}
	return out.String()
}

func takes(key *jsonschema.Schema) string {
	var choices []string
	for _, choice := range key.Enum {
		if choice != nil {
			choices = append(choices, code(fmt.Sprint(choice)))
		}
	}
	switch {
	case choices != nil:
		return strings.Join(choices, ", ")
	case key.Items != nil && key.Items.Enum != nil:
		return "A list of " + takes(key.Items)
	case key.Minimum != nil && key.Maximum != nil:
		return fmt.Sprintf("%g to %g", *key.Minimum, *key.Maximum)
	case key.Minimum != nil:
		return fmt.Sprintf("%g or more", *key.Minimum)
	case key.ExclusiveMinimum != nil && key.Maximum != nil:
		return fmt.Sprintf("Over %g, up to %g", *key.ExclusiveMinimum, *key.Maximum)
	case key.ExclusiveMinimum != nil:
		return fmt.Sprintf("Over %g", *key.ExclusiveMinimum)
	}
	return map[string]string{
		"array": "A list", "object": "A map", "string": "Text", "boolean": "Boolean", "integer": "A number",
	}[key.Types[0]]
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

func commandReference() string {
	var index, sections strings.Builder
	var walk func(cmd *cobra.Command)
	walk = func(cmd *cobra.Command) {
		name := strings.TrimPrefix(cmd.CommandPath(), "agentops ")
		isOnlyParent := cmd.HasSubCommands() && cmd.Long == "" && !cmd.HasAvailableLocalFlags()
		if !isOnlyParent {
			fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", name, anchorOf(name), cmd.Short)
			fmt.Fprintf(&sections, "\n## `%s`\n\n%s", name, describeCommand(cmd))
		}
		for _, child := range cmd.Commands() {
			if !child.Hidden {
				walk(child)
			}
		}
	}
	for _, cmd := range rootCommand().Commands() {
		if !cmd.Hidden && cmd.Name() != "ci" { // only pipelines call those, so docs/ci.md has them
			walk(cmd)
		}
	}
	return "\n| Command | Purpose |\n|---|---|\n" + index.String() + sections.String()
}

func describeCommand(cmd *cobra.Command) string {
	var out strings.Builder
	cmd.DisableFlagsInUseLine = true
	fmt.Fprintf(&out, "```text\n%s\n", cmd.UseLine())
	if cmd.Long != "" {
		fmt.Fprintf(&out, "\n%s\n", cmd.Long)
	}
	out.WriteString("```\n")
	if cmd.HasAvailableLocalFlags() {
		out.WriteString("\n| Flag | Meaning | Default |\n|---|---|---|\n")
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		argument, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + strings.ToUpper(argument))
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		value := regexp.MustCompile(`^(false|0|\[\])$|^\[|\]$`).ReplaceAllString(flag.DefValue, "")
		fmt.Fprintf(&out, "| `%s` | %s | %s |\n", name, strings.ToUpper(usage[:1])+usage[1:], code(value))
	})
	return out.String()
}
