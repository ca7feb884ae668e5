package workspace

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
)

func BenchmarkRead(b *testing.B) {
	workflow := "on: pull_request\njobs:\n  gate:\n    steps:\n" +
		strings.Repeat("    - uses: a/b@v1\n      with: {c: d}\n    - run: |\n        make build\n        make test\n",
			10) +
		"    - run: |\n        set +e\n        agentops doctor\n        code=$?\n        exit $code\n"
	prose := strings.Repeat("The agent answers **billing** questions, and hands the rest to a person.\n\n", 100)
	tasks := strings.Repeat("- [x] T001 Add the refund tool in `src/tools.py`\n", 50)
	for _, size := range []struct{ workflows, features int }{{0, 0}, {3, 1}, {50, 30}, {500, 300}} {
		b.Run(fmt.Sprintf("%d workflows, %d features", size.workflows, size.features), func(b *testing.B) {
			tree := []string{ProjectFile, "agent: a:1\ndataset: a.jsonl\nthresholds: {a: 1}", ".gitignore",
				".agentops/results/", "app/src/tools.py", ""}
			for i := range size.workflows {
				tree = append(tree, fmt.Sprintf(".github/workflows/%d.yml", i), workflow)
			}
			for i := range size.features {
				folder := fmt.Sprintf("specs/%d/", i)
				tree = append(tree, folder+"spec.md", prose, folder+"plan.md", prose, folder+"tasks.md", tasks)
			}
			root := b.TempDir()
			if err := os.CopyFS(root, filesOf(tree...)); err != nil {
				b.Fatal(err)
			}
			dir, err := files.OpenDir(root)
			if err != nil {
				b.Fatal(err)
			}
			defer dir.Close()
			for b.Loop() {
				if _, err := Read(b.Context(), requestFor(checkout.Open(dir, nil))); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
