package main

import (
	"github.com/spf13/cobra"

	"github.com/agentops/agentops/internal/version"
	"github.com/agentops/agentops/templates"
)

func workflowCommand() *cobra.Command {
	return parentCommand("workflow", "Put Doctor into GitHub Actions or Azure Pipelines", generateCommand())
}

func generateCommand() *cobra.Command {
	request := templates.Workflows{OwnCommit: version.Commit()}
	var azure bool
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Write the pipelines for pull requests, nightly checks and deployments",
		Long: `Write the pipelines for pull requests (pr), nightly checks (doctor) and
deployments (dev, qa, prod). Each installs Doctor and your eval's packages, and
has Doctor run the eval. With --doctor-source or --doctor-url they need no
variable. Files that are already there are kept. For a project in a subfolder of
its repository, they go to the root, where pipelines are found.`,
		Example: `  agentops workflow generate --kinds pr,doctor --doctor-source GIT_URL
  agentops workflow generate --kinds pr --eval "make eval" --doctor-url URL
  agentops workflow generate --platform azure-devops --kinds pr,prod --deploy-mode azd`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("azure") {
				request.Azure = &azure
			}
			outcome, err := templates.Generate(request)
			printOutcome(cmd.OutOrStdout(), outcome)
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&request.Kinds, "kinds", []string{"pr", "dev", "qa", "prod"},
		"the `kinds` to write: any of pr, doctor, dev, qa and prod")
	flags.StringVarP(&request.Platform, "platform", "p", "github", "the `platform`: github or azure-devops")
	flags.StringVar(&request.Eval, "eval", "",
		"the `command` that runs your eval into .agentops/results (default: found in the project)")
	flags.StringVar(&request.DoctorSource, "doctor-source", "",
		"build Doctor from your Git repository of it: `URL[#COMMIT]` (default commit: this binary's)")
	flags.StringVar(&request.DoctorURL, "doctor-url", "", "download Doctor's Linux binary from this `URL`")
	flags.StringVar(&request.Gate, "doctor-gate", "critical",
		"the `severity` that fails a pull request: critical, warning or none")
	flags.StringVar(&request.DeployMode, "deploy-mode", "auto",
		"the `mode`: azd, prompt-agent, placeholder, or auto to go by azure.yaml and the agent")
	flags.BoolVar(&azure, "azure", false, "sign in to Azure, or with =false do not (default: if the project uses it)")
	flags.StringVar(&request.Dir, "dir", ".", "the project's `folder`")
	flags.BoolVar(&request.Force, "force", false, "replace the pipelines that are there")
	return cmd
}
