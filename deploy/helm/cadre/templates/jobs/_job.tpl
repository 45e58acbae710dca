{{/*
A Job that runs at every install and upgrade. It takes `root`, `name` and `pod`.
It is no hook: one before the install would not find NATS, and one after `--wait` would never start.
A Job cannot be changed, so its name follows from all that it does.
*/}}
{{- define "cadre.job" -}}
{{- $pod := print (include "cadre.pod" (dict "root" .root "values" .root.Values.defaults)) "\n" .pod -}}
{{- $hash := print $pod .root.Release.Revision | sha256sum | trunc 8 -}}
apiVersion: batch/v1
kind: Job
metadata: {{- include "cadre.metadata" (dict "root" .root "name" .name "id" (print .name "-" $hash)) | nindent 2 }}
spec:
  backoffLimit: 6
  # Status 2 means a bad config, which another try would not mend.
  podFailurePolicy:
    rules:
      - action: FailJob
        onExitCodes: { operator: In, values: [2] }
  template:
    metadata:
      labels: {{- include "cadre.selector" . | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- $pod | nindent 6 }}
{{- end }}
