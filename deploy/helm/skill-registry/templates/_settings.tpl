{{- define "registry.publicURL" -}}
{{- if .Values.publicURL -}}
{{ .Values.publicURL }}
{{- else if .Values.ingress.enabled -}}
{{ empty .Values.ingress.tlsSecret | ternary "http" "https" }}://{{ .Values.ingress.host }}
{{- end -}}
{{- end -}}

{{/* A value as the registry should read it. Helm would print 1073741824 with an exponent, and Kubernetes would expand $(NAME). */}}
{{- define "registry.text" -}}
{{- kindIs "string" . | ternary . (toJson .) | replace "$" "$$" -}}
{{- end -}}

{{- define "registry.args" -}}
{{- $flags := dict "addr" (printf ":%d" (int .Values.port)) "drain-delay" (printf "%ds" (int .Values.drainDelaySeconds)) -}}
{{- with include "registry.publicURL" . }}{{ $_ := set $flags "public-url" . }}{{ end -}}
{{- with .Values.search.model }}{{ $_ := set $flags "search-model" . }}{{ end -}}
{{- if .Values.metrics.enabled }}{{ $_ := set $flags "metrics-addr" (printf ":%d" (int .Values.metrics.port)) }}{{ end -}}
{{- range $name, $value := .Values.flags }}{{ $_ := set $flags $name $value }}{{ end -}}
- serve
{{- range $name, $value := $flags }}
{{- range kindIs "slice" $value | ternary $value (list $value) }}
{{- if not (kindIs "invalid" .) }}
- {{ printf "--%s=%s" $name (include "registry.text" .) | quote }}
{{- end }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "registry.env" -}}
- name: XDG_CACHE_HOME
  value: /cache
- name: REGISTRY_DATABASE_URL
  valueFrom:
    secretKeyRef: {name: {{ .Values.database.existingSecret | quote }}, key: {{ .Values.database.key | quote }}}
{{- if .Values.adminToken.existingSecret }}
- name: REGISTRY_ADMIN_TOKEN
  valueFrom:
    secretKeyRef: {name: {{ .Values.adminToken.existingSecret | quote }}, key: {{ .Values.adminToken.key | quote }}}
{{- end }}
{{- range $name, $value := .Values.env }}
{{- if kindIs "map" $value }}
- name: {{ $name | quote }}
  valueFrom: {{- toYaml $value | nindent 4 }}
{{- else if not (kindIs "invalid" $value) }}
- name: {{ $name | quote }}
  value: {{ include "registry.text" $value | quote }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "registry.scheme" -}}
{{- or (get .Values.flags "tls-cert") (get .Values.env "REGISTRY_TLS_CERT") | empty | ternary "HTTP" "HTTPS" -}}
{{- end -}}
