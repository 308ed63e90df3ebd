" Colours for modal formulas.
syntax keyword mcfKeyword import macro property fair assuming
syntax keyword mcfOperator mu nu forall exists AG AF AX EG EF EX
syntax keyword mcfConstant true false tau
syntax region mcfString start=/"/ skip=/\\./ end=/"/ oneline
syntax region mcfExpression start=/{/ end=/}/ contains=mcfString
syntax match mcfComment /%.*/

highlight default link mcfKeyword Keyword
highlight default link mcfOperator Statement
highlight default link mcfConstant Boolean
highlight default link mcfString String
highlight default link mcfExpression Special
highlight default link mcfComment Comment
