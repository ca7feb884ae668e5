package knowledge

import (
	"strings"
	"testing"
	"testing/fstest"
)

const (
	header = "pillar,area,item_id,title,detection_source,detection_signal,doctor_check_id,status,reference_url"
	row    = "Reliability,Pinning,team.7,Versão fixa,files,tag,opex.unpinned_agent,implemented,https://example.com/pin"
)

func load(sheet string) (Checklist, error) {
	return LoadChecklist(fstest.MapFS{ChecklistFile: {Data: []byte(sheet)}})
}

func TestASheetReadsTheSameHoweverItWasSaved(t *testing.T) {
	clean := header + "\n" + row + "\n"
	want := Item{
		CheckID: "opex.unpinned_agent", Pillar: "Reliability", Area: "Pinning", ItemID: "team.7",
		Title: "Versão fixa", URL: "https://example.com/pin",
	}
	for name, sheet := range map[string]string{
		"clean":               clean,
		"Excel":               "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n") + ",,,,,,,,\r\n",
		"old Mac line ends":   strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons":          "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"tabs":                strings.ReplaceAll(clean, ",", "\t"),
		"spaces after commas": strings.ReplaceAll(clean, ",", ", "),
		"title, typed header": "Our checklist, \"2027\n\n" +
			strings.ToUpper(strings.ReplaceAll(header, "_", " ")) + "\n" + row,
		"comments": "# about\n" + header + "\n  # a \"note\n" + row +
			"\n\"# a, b\",,,,,,opex.unpinned_agent\n",
		"extra columns":     ",owner," + header + ",\n,me," + row + ",\n",
		"quotes in a cell":  strings.Replace(clean, "tag", `the "latest" tag`, 1),
		"the last row wins": header + "\n" + strings.Replace(row, "team.7", "old", 1) + "\n" + header + "\n" + row,
	} {
		checklist, err := load(sheet)
		if got := checklist.Lookup("opex.unpinned_agent"); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestABrokenSheetNamesLineAndCause(t *testing.T) {
	for sheet, want := range map[string]string{
		"# ours\npillar,area\nSecurity,Identity\n": ":2: the header lacks item_id, title, " +
			"detection_source, detection_signal, doctor_check_id",
		header + "\n\n\"open," + row + "\n":                ":3: extraneous or missing \"",
		header + "\n" + strings.Replace(row, " ", ", ", 1): ":2: more cells than the header",
	} {
		if _, err := load(sheet); err == nil || !strings.Contains(err.Error(), ChecklistFile+want) {
			t.Errorf("%q gives %v, want %q", sheet, err, want)
		}
	}
}

func TestARowAppliesWithoutItsLinkOrItsAccents(t *testing.T) {
	for _, link := range []string{"n/a", "javascript:alert(1)"} {
		sheet := strings.NewReplacer("https://example.com/pin", link, "ã", "\xe3").Replace(header + "\n" + row)
		checklist, err := load(sheet)
		got := checklist.Lookup("opex.unpinned_agent")
		if err != nil || got.Title != "Vers\ufffdo fixa" || got.URL != "" {
			t.Errorf("%s: got %+v, %v", link, got, err)
		}
	}
}

func TestLookupTakesTheLongestPrefix(t *testing.T) {
	checklist, err := load(header + "\nQuality,Mine,mine,,,,Regression.Fluency\n")
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string]string{
		"regression.fluency": "mine", "regression.a.b": "waf.quality.metric_drop",
		"safety.violence":               "waf.rai.safety_metric_hit",
		"safety.runtime.content_filter": "waf.rai.runtime_content_filter", "nothing.known": "",
	} {
		if got := checklist.Lookup(id).ItemID; got != want {
			t.Errorf("%s gives %q, want %q", id, got, want)
		}
	}
}

func FuzzParseSheet(f *testing.F) {
	f.Add(header + "\n" + row)
	f.Fuzz(func(t *testing.T, sheet string) {
		items, _ := parseSheet(sheet)
		for _, item := range items {
			if item.CheckID == "" || item.URL != "" && !strings.HasPrefix(strings.ToLower(item.URL), "http") {
				t.Errorf("kept %+v", item)
			}
		}
	})
}
