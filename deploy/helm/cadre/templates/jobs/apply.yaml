{{/* It takes `root`, `name`, `workspace`, and the `id` of its ConfigMap. */}}
{{- define "cadre.applyPod" -}}
{{- $gateway := include "cadre.host" (dict "root" .root "name" "gateway") -}}
initContainers:
  - name: gateway
    {{- include "cadre.toolContainer" .root | nindent 4 }}
    # The Service takes connections only once a gateway is ready.
    command: [bash, -c, 'until (: </dev/tcp/{{ $gateway }}/8080) 2>/dev/null; do sleep 2; done']
containers:
  - name: apply
    {{- include "cadre.toolContainer" .root | nindent 4 }}
    args: [apply, --dir, /workspace, --workspace, {{ quote .name }}]
    env:
      - { name: CADRE_URL, value: 'http{{ if .root.Values.api.tlsSecret }}s{{ end }}://{{ $gateway }}:8080' }
      {{- include "cadre.secretVariable" (list "CADRE_TOKEN" (include "cadre.secret" (dict "root" .root "name" "admin")) "token") | nindent 6 }}
      {{- include "cadre.caVariables" .root | indent 6 }}
    volumeMounts:
      {{- include "cadre.mounts" .root | nindent 6 }}
      - { name: workspace, mountPath: /workspace, readOnly: true }
volumes:
  {{- include "cadre.volumes" .root | nindent 2 }}
  # The files, as part of the name: {{ toJson .workspace | sha256sum }}
  - name: workspace
    configMap:
      name: {{ include "cadre.fullname" .root }}-{{ .id }}
      items:
        - { key: cadre.yaml, path: cadre.yaml }
        {{- range keys .workspace.team | sortAlpha }}
        - { key: {{ . }}.md, path: team/{{ . }}.md }
        {{- end }}
{{- end }}

{{- range $name, $workspace := ternary dict .Values.workspaces .Values.maintenance }}
{{- $id := print "workspace-" (sha256sum $name | trunc 8) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "cadre.metadata" (dict "root" $ "name" "apply" "id" $id) | nindent 2 }}
data:
  cadre.yaml: {{ ternary $workspace.config (toYaml $workspace.config) (kindIs "string" $workspace.config) | toJson }}
  {{- range $member, $card := $workspace.team }}
  {{ $member }}.md: {{ toJson $card }}
  {{- end }}
---
{{ include "cadre.job" (dict "root" $ "name" "apply" "pod" (include "cadre.applyPod" (dict "root" $ "name" $name "id" $id "workspace" $workspace))) }}
{{- end }}
