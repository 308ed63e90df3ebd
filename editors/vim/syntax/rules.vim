" Colours for reglue's transformations, which hold SLCO.
runtime! syntax/slco.vim
syntax keyword rulesKeyword import transformation sequence apply pass rule in exit glue opaque where left right
syntax keyword rulesKeyword process laws replace add channel object label stands for
syntax keyword rulesExpect expect preserves breaks property behaviour hiding with on
syntax match rulesMetavariable /\$\k\+\%(\.\.\.\)\=/

highlight default link rulesKeyword Keyword
highlight default link rulesExpect Special
highlight default link rulesMetavariable Identifier
